"""SHA-256 (FIPS 180-4) in a kernel, where hashlib cannot be called, for ids that Python also works out."""

import hashlib

import numpy as np

from .interpreter import interpreted_as
from .jit import Array, helper, inlined

PADDING = 72
"""The most bytes that `digest_of` writes after a message."""
_BLOCK_BYTES = 64
_LENGTH_BYTES = 8
_ROUNDS = 64
_WORD_MASK = 0xFFFFFFFF
SCRATCH_WORDS = _ROUNDS + 8
"""The length of `digest_of`'s scratch array: a block's schedule, and then the eight words of the state."""

_PRIMES = [number for number in range(2, 312) if all(number % divisor for divisor in range(2, number))]


def _fractions_of_roots(degree: int, count: int) -> Array:
    """The first 32 bits after the point in the roots of the first primes, which are SHA-256's constants."""
    roots = [prime ** (1 / degree) for prime in _PRIMES[:count]]
    return np.array([int(root % 1 * 2**32) for root in roots], np.int64)


_INITIAL_STATE = _fractions_of_roots(2, 8)
_ROUND_CONSTANTS = _fractions_of_roots(3, _ROUNDS)


def _digest_by_hashlib(message: Array, length: int, scratch: Array) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.sha256(message[:length].tobytes()).digest()[:8], "big"))


@interpreted_as(_digest_by_hashlib)
@helper
def digest_of(message: Array, length: int, scratch: Array) -> np.uint64:
    """Return the first 64 bits of a message's hash, which `envs.scenario.digest` gives in hexadecimal.

    Args:
        message: uint8: the message, and then at least `PADDING` bytes that are overwritten.
        length: How many bytes the message has.
        scratch: int64, (`SCRATCH_WORDS`,).
    """
    state = scratch[_ROUNDS:]
    for index in range(len(state)):
        state[index] = _INITIAL_STATE[index]
    for start in range(0, _pad(message, length), _BLOCK_BYTES):
        _expand(message[start:], scratch)
        _compress(scratch, state)
    return np.uint64(state[0]) << np.uint64(32) | np.uint64(state[1])


@helper
def _pad(message: Array, length: int) -> int:
    """Append a 1 bit, zeros and the length in bits, to fill whole blocks. Return the new length."""
    end = ((length + _LENGTH_BYTES) // _BLOCK_BYTES + 1) * _BLOCK_BYTES
    message[length] = 0x80
    for index in range(length + 1, end):
        message[index] = 0
    for byte in range(_LENGTH_BYTES):
        message[end - 1 - byte] = (8 * length >> 8 * byte) & 0xFF
    return end


@helper
def _expand(block: Array, schedule: Array) -> None:
    """Fill the schedule: the block's 16 words, and 48 that are mixed from those."""
    for index in range(16):
        word = 0
        for byte in range(4):
            word = word << 8 | int(block[4 * index + byte])
        schedule[index] = word
    for index in range(16, _ROUNDS):
        early, late = schedule[index - 15], schedule[index - 2]
        sigma_0 = _rotated(early, 7) ^ _rotated(early, 18) ^ early >> 3
        sigma_1 = _rotated(late, 17) ^ _rotated(late, 19) ^ late >> 10
        schedule[index] = (schedule[index - 16] + sigma_0 + schedule[index - 7] + sigma_1) & _WORD_MASK


@helper
def _compress(schedule: Array, state: Array) -> None:
    """Mix one block's schedule into the state. The variables have the standard's names."""
    a, b, c, d, e, f, g, h = state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
    for index in range(_ROUNDS):
        choice = (e & f) ^ (~e & g)
        majority = (a & b) ^ (a & c) ^ (b & c)
        sum_0 = _rotated(a, 2) ^ _rotated(a, 13) ^ _rotated(a, 22)
        sum_1 = _rotated(e, 6) ^ _rotated(e, 11) ^ _rotated(e, 25)
        t_1 = h + sum_1 + choice + _ROUND_CONSTANTS[index] + schedule[index]
        t_2 = sum_0 + majority
        a, b, c, d, e, f, g, h = (t_1 + t_2) & _WORD_MASK, a, b, c, (d + t_1) & _WORD_MASK, e, f, g
    for index, word in enumerate((a, b, c, d, e, f, g, h)):
        state[index] = (state[index] + word) & _WORD_MASK


@inlined
def _rotated(word: int, bits: int) -> int:
    """A 32-bit word rotated to the right."""
    return (word >> bits | word << (32 - bits)) & _WORD_MASK
