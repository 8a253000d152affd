"""An inverted index that ranks documents as Lucene's BM25 does, down to its rounding."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ...core.jit import Array, hot_kernel
from .terms import terms

MAX_HITS = 50
_ONE, _K1, _B = np.float32(1), np.float32(0.9), np.float32(0.4)
_EXACT_LENGTHS = 24


class SearchIndex:
    def __init__(self, documents: Iterable[str], names: Sequence[str]) -> None:
        """Documents are in lower case. Those that tie are ranked by their names."""
        numbering: defaultdict[str, int] = defaultdict(lambda: len(numbering))
        posted, counts, sizes, lengths = array("i"), array("f"), [], []
        for document in documents:
            counted = Counter(terms(document))
            posted.extend(map(numbering.__getitem__, counted))
            counts.extend(counted.values())
            sizes.append(len(counted))
            lengths.append(counted.total())
        self._numbers = dict(numbering)
        self._by_name = np.argsort(np.array(names))

        order, spread = np.argsort(posted, kind="stable"), np.bincount(posted, minlength=1)
        self._starts = np.concatenate([[0], spread.cumsum()])
        self._documents = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        total = max(len(lengths) - lengths.count(0), 1)
        self._rarities = np.log(1 + (total - spread + 0.5) / (spread + 0.5)).astype(np.float32)
        stored, mean = np.array(list(map(_as_stored, lengths)), np.float32), max(sum(lengths), 1) / total
        norms = _ONE / (_K1 * (_ONE - _B + _B * stored / np.float32(mean)))
        self._divisors = _ONE + np.array(counts)[order] * norms[self._documents]

    def rank(self, query: str) -> list[int]:
        """The numbers of the best documents for a query in lower case, best first."""
        counted = Counter(map(self._numbers.get, terms(query)))
        del counted[None]
        numbers = np.fromiter(counted, np.int64)
        weights = np.fromiter(counted.values(), np.float32) * self._rarities[numbers]
        scores, hits = np.zeros(len(self._by_name)), np.empty(MAX_HITS + 1, np.int64)
        _score(numbers, weights, self._starts, self._documents, self._divisors, scores)
        best: list[int] = hits[: _choose(scores, self._by_name, hits)].tolist()
        return best


def _as_stored(length: int) -> int:
    """Lucene keeps a length in a byte: of what is over 24, only the top four bits."""
    over = max(length - _EXACT_LENGTHS, 0)
    return length - over % (1 << max(over.bit_length() - 4, 0))


@hot_kernel
def _score(
    numbers: Array, weights: Array, starts: Array, documents: Array, divisors: Array, scores: Array
) -> None:
    for place in range(len(numbers)):
        for posting in range(starts[numbers[place]], starts[numbers[place] + 1]):
            scores[documents[posting]] += weights[place] - weights[place] / divisors[posting]


@hot_kernel
def _choose(scores: Array, by_name: Array, hits: Array) -> int:
    """Insertion into `hits`, whose last entry catches what falls off the list."""
    count = 0
    for document in by_name:
        scores[document] = np.float32(scores[document])
        if scores[document] > 0:
            place = count
            while place and scores[hits[place - 1]] < scores[document]:
                hits[place] = hits[place - 1]
                place -= 1
            hits[place] = document
            count = min(count + 1, len(hits) - 1)
    return count
