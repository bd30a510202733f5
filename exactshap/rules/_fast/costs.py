"""What the methods for votes and bankruptcies cost, in steps.

The constants were fitted to timings. Costs are integers, since they can be too large for a float.
A method that holds much memory is charged for that instead, so that the limit bounds both.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import prod

BYTES_PER_STEP = 16
_WORDS_PER_STEP = 800  # NumPy's additions of 64-bit words
_START = 1_000  # keeps the smallest games on the table method, which needs no NumPy
_SAMPLES = 24


def of_counting(weights: Sequence[int], levels: Sequence[int], sizes: int, sloped: bool) -> int:
    """The cost of `counting.relief`, from the lengths of a sample of its rows."""
    D, level = len(weights), max(levels)
    lightest = [0, *accumulate(weights)]
    reached = sum(each < level for each in lightest[:sizes])

    def length(s: int, k: int) -> int:
        return min(lightest[k] - lightest[k - s] + 1, level) - lightest[s] if s <= k else 0

    # Rows grow fastest among the heaviest players, so each of those is looked at.
    stride = D // _SAMPLES + 1
    players = dict.fromkeys(range(D - _SAMPLES, 0, -stride), stride)
    players |= dict.fromkeys(range(D, max(D - _SAMPLES, 0), -1), 1)
    some = range(reached - 1, -1, -(reached // _SAMPLES + 1))
    words = [sum(length(s, k) * count for k, count in players.items()) for s in some]
    longest = max(length(s, D) for s in some)
    rows = reached * (2 * D - reached) // 2
    readings = len(levels) * len(set(weights)) * reached * (2 * sizes - reached) // 2
    passes = sum(words) * reached // len(some) + reached * longest * (30 if sloped else 6)
    moduli = _moduli(weights, sloped)
    time = moduli * (passes // _WORDS_PER_STEP + 4 * rows + readings * (1 + sloped) // 2)
    answers = len(levels) * len(set(weights)) * sizes * moduli
    memory = 8 * (max(words) + 3 * longest) + 60 * answers
    return _START + max(time + answers * moduli // 20, memory // BYTES_PER_STEP)


def of_counting_all_sizes(weights: Sequence[int], level: int, sloped: bool) -> int:
    """The cost of `counting.relief_of_all_sizes`."""
    passes = sum(min(each, level) for each in accumulate(weights)) + level * (30 if sloped else 6)
    readings = sum(level // each for each in set(weights) if each)
    each_time = passes // _WORDS_PER_STEP + 5 * len(weights) + readings * (1 + sloped) // 2
    memory = 24 * level + 200 * readings
    return _START + max(_moduli(weights, sloped) * each_time, memory // BYTES_PER_STEP)


def of_halves(weights: Sequence[int], sloped: bool) -> int:
    """The cost of `halves.relief`."""
    from exactshap.rules._fast.halves import fits_a_word, split

    first, second = split(weights)
    bits = len(weights) + (sum(weights).bit_length() if sloped else 0)
    fits = fits_a_word(weights, sloped)
    nanoseconds = 2 if fits else 40 + bits // 8
    product = 0 if fits else (bits // 60) ** 2
    search = 30 if sum(weights) < 2**62 else 500
    time = memory = 0
    for own, other in (first, second), (second, first):
        kinds, sizes = prod(count + 1 for count in own.values()), sum(other.values()) + 1
        each_kind = search + product + nanoseconds * (len(own) + 2 + 3 * sloped)
        time += sizes * (kinds * each_kind // 1000 + 10 * len(own) + 30) + kinds * search // 100
        memory += kinds * (8 * len(own) + (80 if fits else 200 + bits // 2))
        memory += kinds * (sum(weights).bit_length() // 4)
    return _START + max(time, memory // BYTES_PER_STEP)


def _moduli(weights: Sequence[int], sloped: bool) -> int:
    return max(len(weights) + (weights[-1].bit_length() if sloped else 0) - 9, 0) // 60 + 1
