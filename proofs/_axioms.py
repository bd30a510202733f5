"""The step that the two theorems on axioms share."""

from exactshap import checker
from proofs._steps import require


def require_axioms(rule, axioms, players):
    """Go on only if `checker.prove` shows each axiom for each D up to `players`."""
    for axiom in axioms:
        fewest = 2 if axiom == "symmetry" else 1  # one player has nobody to be symmetric with
        for D in range(fewest, players + 1):
            verdict = checker.prove(rule, axiom, players=D)
            require(verdict.status == "proved", f"D = {D}: {verdict}")
        yield f"for every game with D ≤ {players}: {axiom}"
