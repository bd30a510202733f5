"""Theorems about the Shapley value that a machine checks, one a file: `python -m proofs`.

Each file's docstring gives the statement, the argument, what the machine checks and what is left
to the reader. Its `check` runs on exactshap's own functions, yields a line for each thing that it
has shown, and raises `NotProved` at the first step that it cannot show.
"""
