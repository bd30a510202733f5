"""Check the theorems, and say what was shown."""

import sys
from importlib import import_module

import click

from exactshap import ExactShapError
from proofs._steps import NotProved

THEOREMS = (
    "weights_sum_to_one",
    "weight_as_factorials",
    "weight_as_integral",
    "efficiency_cancellation",
    "null_players_are_removable",
    "textbook_axioms",
    "young_axioms",
    "methods_agree",
    "kernel_shap",
    "unanimity_basis",
    "uniqueness",
    "freedom_without_an_axiom",
    "convex_core",
    "superadditivity_is_not_enough",
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(THEOREMS), metavar="[THEOREM]...")
@click.option("--players", type=click.IntRange(min=2), help="Go up to this D, not each one's own.")
def main(names, players):
    """Check the theorems named, or all of them. Exits with 1 unless each is proved."""
    results = [is_proved(name, players) for name in names or THEOREMS]
    click.echo(f"{sum(results)} of {len(results)} proved.")
    sys.exit(0 if all(results) else 1)


def is_proved(name, players):
    theorem = import_module(f"proofs.{name}")
    options = {"players": players} if players and hasattr(theorem, "PLAYERS") else {}
    click.echo(f"{name}: {(theorem.__doc__ or '').partition(chr(10))[0]}")
    try:
        for shown in theorem.check(**options):
            click.echo(f"  {shown}")
    except (NotProved, ExactShapError) as error:
        click.echo(f"  NOT PROVED: {error}")
        return False
    return True


if __name__ == "__main__":
    main(prog_name="python -m proofs")
