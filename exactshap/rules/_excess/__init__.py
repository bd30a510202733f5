"""Solutions that keep the excesses v(S) − x(S) small: the core, the nucleolus, the prenucleolus.

`search` finds an answer with z3 and `certificates` checks it. They share no arithmetic, so that a
fault in the solver or in the search ends in an error, never in a wrong answer.
"""
