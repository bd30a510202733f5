"""Subjects that misbehave. A worker imports them, so this module needs nothing but NumPy."""

import ctypes
import os
import sys
import time
from math import comb


def correct(worths, D):
    return [
        sum(
            (worths[S | 1 << d] - worths[S]) / (D * comb(D - 1, S.bit_count()))
            for S in range(2**D)
            if not S >> d & 1
        )
        for d in range(D)
    ]


def without_base(worths, D):
    worths[0] = 0
    return correct(worths, D)


def unruly(worths, D):
    """What it does depends on the number of players."""
    print("talking to standard output")
    os.write(1, b"and below Python\n")
    if D == 2:
        ctypes.string_at(0)
    if D == 5:
        os._exit(7)
    if D == 6:
        time.sleep(600)
    if D == 11:
        sys.exit(3)
    if D == 13:
        return [lambda: None]
    return correct(worths, D)


_HARM = []


def harmful(worths, D):
    """A game of one player damages the process, which dies on the next game of three."""
    if D == 1:
        _HARM.append(D)
        if worths[0]:
            raise ValueError("harm was done")
    if D == 3 and _HARM:
        os.abort()
    return correct(worths, D)


def process_id(worths, D):
    raise NotImplementedError(os.getpid())


def dying_estimator(worths, D, *, budget, seed):
    os._exit(7)
