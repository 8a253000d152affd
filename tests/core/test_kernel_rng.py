"""The random draws of kernels."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from afield.core import kernel_rng
from afield.core.jit import kernel
from afield.core.kernel_rng import new_rng, seed_word

STREAM = np.uint64(2**63 + 5)
DRAWS = 60_000


@kernel
def draw_words(rng, words):
    for index in range(len(words)):
        words[index] = kernel_rng.word(rng)


@kernel
def draw_of_each_kind(rng, weights, draws):
    for row in draws:
        row[0] = kernel_rng.between(rng, -2, 3)
        row[1] = kernel_rng.happens(rng, 0.3)
        row[2] = kernel_rng.weighted(rng, weights)
        row[3], row[4], row[5] = 0, 1, 2
        kernel_rng.shuffle(rng, row[3:])


@kernel
def reseed(rng, stream, seed, index, retry):
    kernel_rng.reseed(rng, stream, seed, index, retry)


def seeded_kernel_rng(stream, seed, index, retry=0):
    rng = new_rng()
    reseed(rng, stream, seed_word(seed), index, retry)
    return rng


def shares(values):
    return {value: count / len(values) for value, count in Counter(values).items()}


def test_the_words_are_those_of_the_reference_splitmix64():
    words = np.zeros(3, np.uint64)
    draw_words(np.array([1234567], np.uint64), words)
    assert words.tolist() == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_each_outcome_is_as_likely_as_it_should_be():
    draws = np.zeros((DRAWS, 6), np.int64)
    draw_of_each_kind(seeded_kernel_rng(STREAM, 0, 0), np.array([0.0, 1.0, 0.0, 3.0]), draws)
    assert shares(draws[:, 0].tolist()) == pytest.approx(dict.fromkeys(range(-2, 4), 1 / 6), abs=0.01)
    assert draws[:, 1].mean() == pytest.approx(0.3, abs=0.01)
    assert shares(draws[:, 2].tolist()) == pytest.approx({1: 0.25, 3: 0.75}, abs=0.01)
    orders = [tuple(row) for row in draws[:, 3:].tolist()]
    assert shares(orders) == pytest.approx(dict.fromkeys(permutations(range(3)), 1 / 6), abs=0.01)


def test_no_index_is_drawn_when_every_weight_is_zero():
    draws = np.zeros((1, 6), np.int64)
    draw_of_each_kind(seeded_kernel_rng(STREAM, 0, 0), np.zeros(3), draws)
    assert draws[0, 2] == -1


def test_every_address_has_its_own_draws():
    seeds = [0, 1, 2, 2**63, 2**64 - 1, 2**64, 2**64 + 1]
    addresses = [(seed, index, retry) for seed in seeds for index in range(3) for retry in range(3)]
    states = {
        int(seeded_kernel_rng(np.uint64(stream), *address)[0])
        for stream in (STREAM, 987654321)
        for address in addresses
    }
    assert len(states) == 2 * len(addresses)
