"""A small neural network that scores the options of a choice, and the kernels that run and train it.

Each feature has a vector. The state's vectors are summed, and so are each option's. Half of the two sums is
added, to make a hidden layer of rectified units; the other half is multiplied. The vectors are the only
weights. They are trained by Adagrad on the cross-entropy of the teacher's option.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, helper, kernel

WIDTH = 64
"""The length of a feature's vector."""
_HALF = WIDTH // 2
_UNKNOWN = 0
"""The row of every feature that was not met in training. It stays zero."""
_INITIAL_SCALE = 0.05
_STATE_SCALE = 0.5
_LEARNING_RATE = 0.025
_LAST_RATE_SHARE = 0.2
_DROPOUT = 0.2
"""The share of features that each step of training leaves out, so that none is relied on alone."""
_WORDING_DROPOUT = 0.25
"""The share of steps that leave out every feature that starts with "~", as if all names were new."""
_NEGLIGIBLE_ERROR = 0.003


class Choice(NamedTuple):
    """A state and its options, as rows of the network's table."""

    rows: Array
    """int32, (features,). The state's rows, and then each option's."""
    bounds: Array
    """int32, (options + 2,). Where the state's rows and each option's begin, and where the last end."""
    answer: int = 0
    """The teacher's option."""


class _Rows(dict[str, int]):
    """The row of each feature. Indexing it with a new feature gives that the next row; `get` does not."""

    def __missing__(self, feature: str) -> int:
        self[feature] = len(self)
        return self[feature]


class Network:
    """The vector of each named feature.

    Args:
        features: The features' names. The first stands for all unknown ones.
        weights: float32, (features, WIDTH).
        squared_gradients: float32, (features,). Adagrad's sums.
    """

    def __init__(self, features: Sequence[str], weights: Array, squared_gradients: Array) -> None:
        self.row_of = _Rows((feature, row) for row, feature in enumerate(features))
        self.weights = weights
        self.squared_gradients = squared_gradients

    @classmethod
    def untrained(cls) -> "Network":
        """Return a network that knows no feature, and so finds all options equally likely."""
        return cls([""], np.zeros((1, WIDTH), np.float32), np.zeros(1, np.float32))

    def probabilities(self, state: list[str], options: Sequence[list[str]]) -> Array:
        """Return how likely the teacher would be to take each option."""
        rows = np.fromiter(map(self.row_of.get, chain(state, *options), repeat(_UNKNOWN)), np.int32)
        sums = np.empty((len(options) + 1, WIDTH), np.float32)
        probabilities = np.empty(len(options), np.float32)
        _predict(self.weights, rows, _bounds(state, options), 0, sums, probabilities)
        return probabilities

    def example(self, state: list[str], options: Sequence[list[str]], answer: int) -> Choice:
        """Return a choice to train on. A new feature is given a row, which `fit` makes."""
        rows = np.fromiter(map(self.row_of.__getitem__, chain(state, *options)), np.int32)
        return Choice(rows, _bounds(state, options), answer)

    def fit(self, choices: Sequence[Choice], rng: np.random.Generator) -> None:
        """Take one step of gradient descent on each choice, in the given order."""
        added = len(self.row_of) - len(self.weights)
        new_weights = _INITIAL_SCALE * rng.standard_normal((added, WIDTH), np.float32)
        self.weights = np.concatenate([self.weights, new_weights])
        self.squared_gradients = np.concatenate([self.squared_gradients, np.zeros(added, np.float32)])

        most_options = max((len(choice.bounds) for choice in choices), default=0)
        sums = np.empty((most_options, WIDTH), np.float32)
        gradients = np.empty((2, WIDTH), np.float32)
        probabilities = np.empty(most_options, np.float32)
        salts = rng.integers(1, 2**31, len(choices)).tolist()
        rates = np.linspace(_LEARNING_RATE, _LEARNING_RATE * _LAST_RATE_SHARE, len(choices)).tolist()
        without_wording = np.array(
            [_UNKNOWN if name.startswith("~") else row for name, row in self.row_of.items()], np.int32
        )
        for choice, salt, rate in zip(choices, salts, rates, strict=True):
            if rng.random() < _WORDING_DROPOUT:
                choice = choice._replace(rows=without_wording[choice.rows])
            _train(self.weights, self.squared_gradients, *choice, salt, rate, sums, gradients, probabilities)


def _bounds(state: list[str], options: Sequence[list[str]]) -> Array:
    return np.array([0, *accumulate(map(len, options), initial=len(state))], np.int32)


@helper
def _is_dropped(row: int, salt: int) -> bool:
    """Whether a feature is unknown, or dropout leaves it out of a choice. The salt 0 means no dropout."""
    mixed = ((row ^ salt) * 2654435761 >> 12) * 40503 >> 8
    return row == _UNKNOWN or (salt != 0 and mixed % 1024 < _DROPOUT * 1024)


@helper
def _sign(unit: int) -> float:
    """The fixed weight from a hidden unit to the score."""
    return 1.0 if unit % 2 == 0 else -1.0


@kernel
def _predict(
    weights: Array, rows: Array, bounds: Array, salt: int, sums: Array, probabilities: Array
) -> None:
    """Write the sums of the state (first) and of each option, and each option's probability."""
    options = len(bounds) - 2
    scale = np.float32(1.0 if salt == 0 else 1 / (1 - _DROPOUT))
    for part in range(options + 1):
        total = sums[part]
        total[:] = 0
        part_scale = np.float32(scale * _STATE_SCALE) if part == 0 else scale
        for row in rows[bounds[part] : bounds[part + 1]]:
            if not _is_dropped(row, salt):
                vector = weights[row]
                for unit in range(WIDTH):
                    total[unit] += part_scale * vector[unit]

    state = sums[0]
    best = -np.inf
    for option in range(options):
        total = sums[option + 1]
        score = 0.0
        for unit in range(_HALF):
            score += _sign(unit) * max(total[unit] + state[unit], 0)
            score += total[_HALF + unit] * max(state[_HALF + unit], 0)
        probabilities[option] = score
        best = max(best, score)

    normaliser = 0.0
    for option in range(options):
        probabilities[option] = np.exp(probabilities[option] - best)
        normaliser += probabilities[option]
    for option in range(options):
        probabilities[option] /= normaliser


@kernel
def _train(
    weights: Array,
    squared_gradients: Array,
    rows: Array,
    bounds: Array,
    answer: int,
    salt: int,
    rate: float,
    sums: Array,
    gradients: Array,
    probabilities: Array,
) -> None:
    """Take one step on one choice. The last three arrays are room to work in."""
    _predict(weights, rows, bounds, salt, sums, probabilities)
    state, state_gradient, option_gradient = sums[0], gradients[0], gradients[1]
    state_gradient[:] = 0
    for option in range(len(bounds) - 2):
        error = probabilities[option] - (1 if option == answer else 0)
        if abs(error) < _NEGLIGIBLE_ERROR:
            continue
        total = sums[option + 1]
        for unit in range(_HALF):
            option_gradient[unit] = error * _sign(unit) if total[unit] + state[unit] > 0 else 0
            state_gradient[unit] += option_gradient[unit]
        for unit in range(_HALF, WIDTH):
            option_gradient[unit] = error * max(state[unit], 0)
            state_gradient[unit] += error * total[unit] if state[unit] > 0 else 0
        its_rows = rows[bounds[option + 1] : bounds[option + 2]]
        _descend(weights, squared_gradients, its_rows, option_gradient, salt, rate)
    _descend(weights, squared_gradients, rows[: bounds[1]], state_gradient, salt, rate)


@helper
def _descend(
    weights: Array, squared_gradients: Array, rows: Array, gradient: Array, salt: int, rate: float
) -> None:
    """Move the vectors of these rows against a gradient, by less for a row that has often moved."""
    mean_square = 0.0
    for unit in range(WIDTH):
        mean_square += gradient[unit] ** 2 / WIDTH
    for row in rows:
        if not _is_dropped(row, salt):
            squared_gradients[row] += mean_square
            step = np.float32(rate / np.sqrt(squared_gradients[row] + 0.1))
            vector = weights[row]
            for unit in range(WIDTH):
                vector[unit] -= step * gradient[unit]
