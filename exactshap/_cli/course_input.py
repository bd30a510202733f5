"""What the commands for exercise files share."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import click

from exactshap._errors import InputError

only_option = click.option(
    "--only",
    multiple=True,
    metavar="ID,…",
    callback=lambda _, __, given: [name.strip() for text in given for name in text.split(",")],
    help="Just these exercises or questions. They keep the file's order.",
)
seed_option = click.option("--seed", type=int, help="For the variants.  [default: the file's]")
practice_option = click.option(
    "--practice", is_flag=True, help="Give hints, and keep the right answer back."
)


def require_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """No output may take the place of an input, or of another output."""
    taken = list(inputs)
    for output in outputs:
        for other in taken:
            both_exist = output.exists() and other.exists()
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise InputError(f"writing {output} would overwrite {other}: choose another name")
        taken.append(output)
