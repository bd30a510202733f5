"""A model that is a SymPy expression, explained term by term.

`terms` writes it as a sum of monomials. `rows` and `gaussian` give the mean of one monomial when
some features are known, and `worth` adds those up. Nothing here is public.
"""

__all__: list[str] = []
