"""Run an implementation through the conformance cases.

`calling` and `isolation` get its answers, and `judging` holds each against the exact one. A failure
is made smaller by `shrinking`, and written out by `script`.
"""
