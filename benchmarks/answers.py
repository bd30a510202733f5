"""Checking typed answers."""

from benchmarks.measure import Result, timed
from exactshap.exercises import check_answer

KINDS = {
    "a chain of working": ("φ₁ = 1/6 (2·12 + 18 + 6 + 2·24) + K - K = 16", "16"),
    "a labelled vector": ("φ₃ = 2/3 + K - K, φ₁ = φ₂ = 1/6", "(1/6, 1/6, 2/3)"),
    "LaTeX with parameters": (r"\frac{K}{6 \cdot K}\left(2a + b\right)", "(2a + b)/6"),
    "a maximum, by z3": ("(a + K + b - min(a + K, b)) - max(a + K, b) + a", "a"),
}


def checked(typed, expected, count):
    """Every answer differs, since SymPy and exactshap remember what they have seen."""
    answers = [typed.replace("K", str(k)) for k in range(1, count + 1)]
    if not all(check_answer(answer, expected, symbols=["a", "b"]) for answer in answers):
        raise AssertionError(f"{typed} was not found correct")


def run():
    for name, (typed, expected) in KINDS.items():
        checked(typed, expected, 1)  # the imports
        _, seconds = timed(lambda typed=typed, expected=expected: checked(typed, expected, 200), 1)
        yield Result(f"200 answers, {name}", seconds)
