"""Any function from rows to outputs, explained by queries alone.

`dtypes` and `hybrids` build the rows that mix x with the background, `queries` asks the model
about them, `sums` adds its answers exactly, and `worth` decides what to ask. `repeats` checks
that the model gives one row the same answer twice. Nothing here is public.
"""

__all__: list[str] = []
