"""Hold claimed numbers against exact ones.

`truth` and `claims` read the two sides. `precision` tells how the claim was rounded, `tolerance`
how far off that lets it be, and `comparison` gives the verdict.
"""
