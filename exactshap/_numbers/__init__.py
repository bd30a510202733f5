"""The one owner of number types: coercion, arithmetic, the grammar, comparison and printing.

SymPy, Lark and z3 are slow to import, so the modules that need them load on first use.
"""
