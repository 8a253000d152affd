"""An inverted index that ranks documents as Lucene's BM25 does, down to its rounding.

A term adds `weight - weight / (1 + frequency * norm)` to a document's score. Its weight is its inverse
document frequency times its count in the query, and the norm is lower for longer documents. Lucene works in
float32, so the order of the operations here matters.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, hot_kernel
from .disk_tables import NameTable, map_array, save_array
from .terms import terms

MAX_HITS = 50
_ONE = np.float32(1)
_K1 = np.float32(0.9)
_B = np.float32(0.4)
_MAX_EXACT_LENGTH = 24
_LENGTH_BITS = 4


class _Arrays(NamedTuple):
    """A *posting* is one term in one document. Postings are sorted by term, and then by document."""

    by_name: Array
    """int64 (documents): the documents in the order of their names."""
    starts: Array
    """int64 (terms + 1): each term's first posting."""
    idfs: Array
    """float32 (terms)."""
    documents: Array
    """int32 (postings): each posting's document."""
    divisors: Array
    """float32 (postings): each posting's `1 + frequency * norm`."""


class SearchIndex:
    """An index of documents. Make one with `of_documents`, or open a saved one with `mapped`."""

    def __init__(self, term_numbers: Mapping[str, int], arrays: _Arrays) -> None:
        self._term_numbers = term_numbers
        self._arrays = arrays

    @classmethod
    def of_documents(cls, documents: Iterable[str], names: Sequence[str]) -> "SearchIndex":
        """Index documents, which must be in lower case. Documents that tie are ranked by their names."""
        term_numbers: defaultdict[str, int] = defaultdict(lambda: len(term_numbers))
        posted_terms = array("i")
        frequencies = array("f")
        ends = array("q")
        lengths = []
        for document in documents:
            term_counts = Counter(terms(document))
            posted_terms.extend(map(term_numbers.__getitem__, term_counts))
            frequencies.extend(term_counts.values())
            ends.append(len(posted_terms))
            lengths.append(term_counts.total())
        document_frequencies = np.bincount(posted_terms, minlength=1)
        nonempty_count = max(len(lengths) - lengths.count(0), 1)
        arrays = _Arrays(
            by_name=np.argsort(np.array(names)),
            starts=np.concatenate([[0], document_frequencies.cumsum()]),
            idfs=_inverse_document_frequencies(document_frequencies, nonempty_count),
            documents=np.empty(len(posted_terms), np.int32),
            divisors=np.empty(len(posted_terms), np.float32),
        )
        _sort_postings(
            np.asarray(posted_terms),
            np.asarray(frequencies),
            np.asarray(ends),
            _length_norms(lengths, nonempty_count),
            arrays.starts.copy(),
            arrays.documents,
            arrays.divisors,
        )
        return cls(dict(term_numbers), arrays)

    @classmethod
    def mapped(cls, folder: Path) -> "SearchIndex":
        """Open the files that `save` wrote."""
        arrays = _Arrays(*(map_array(folder / f"search-{name}") for name in _Arrays._fields))
        return cls(NameTable(folder, "terms"), arrays)

    def save(self, folder: Path) -> None:
        """Write the files that `mapped` opens."""
        NameTable.save(folder, "terms", self._term_numbers)
        for name, values in self._arrays._asdict().items():
            save_array(folder / f"search-{name}", values)

    def rank(self, query: str) -> list[int]:
        """The numbers of the best documents for a query in lower case, best first."""
        by_name, starts, idfs, documents, divisors = self._arrays
        counts = Counter(map(self._term_numbers.get, terms(query)))
        del counts[None]  # The terms that no document has.
        query_terms = np.fromiter(counts, np.int64)
        weights = np.fromiter(counts.values(), np.float32) * idfs[query_terms]
        scores = np.zeros(len(by_name))
        _add_scores(query_terms, weights, starts, documents, divisors, scores)
        hits = np.empty(MAX_HITS + 1, np.int64)
        hit_count = _keep_best(scores, by_name, hits)
        best: list[int] = hits[:hit_count].tolist()
        return best


def _inverse_document_frequencies(frequencies: Array, document_count: int) -> Array:
    idfs: Array = np.log(1 + (document_count - frequencies + 0.5) / (frequencies + 0.5))
    return idfs.astype(np.float32)


def _length_norms(lengths: list[int], nonempty_count: int) -> Array:
    """float32 (documents): BM25's `1 / (k1 * (1 - b + b * length / mean length))`."""
    stored_lengths = np.array([_as_lucene_stores(length) for length in lengths], np.float32)
    mean_length = np.float32(max(sum(lengths), 1) / nonempty_count)
    return _ONE / (_K1 * (_ONE - _B + _B * stored_lengths / mean_length))


def _as_lucene_stores(length: int) -> int:
    """A document's length, rounded down as Lucene does to fit a byte: the part over 24 keeps four bits."""
    excess = max(length - _MAX_EXACT_LENGTH, 0)
    dropped_bits = max(excess.bit_length() - _LENGTH_BITS, 0)
    return length - excess % (1 << dropped_bits)


@hot_kernel
def _sort_postings(
    posted_terms: Array,
    frequencies: Array,
    ends: Array,
    norms: Array,
    next_places: Array,
    documents: Array,
    divisors: Array,
) -> None:
    """Fill `documents` and `divisors` by a counting sort of postings that are in their documents' order.

    `ends` has the end of each document's postings, and `next_places` starts as each term's first posting.
    """
    start = 0
    for document in range(len(ends)):
        for posting in range(start, ends[document]):
            term = posted_terms[posting]
            documents[next_places[term]] = document
            divisors[next_places[term]] = _ONE + frequencies[posting] * norms[document]
            next_places[term] += 1
        start = ends[document]


@hot_kernel
def _add_scores(
    query_terms: Array, weights: Array, starts: Array, documents: Array, divisors: Array, scores: Array
) -> None:
    """Add each of a query's terms to the scores of the documents that have it."""
    for index in range(len(query_terms)):
        term = query_terms[index]
        weight = weights[index]
        for posting in range(starts[term], starts[term + 1]):
            scores[documents[posting]] += weight - weight / divisors[posting]


@hot_kernel
def _keep_best(scores: Array, by_name: Array, hits: Array) -> int:
    """Insertion-sort the documents that score into `hits`, and count them.

    The last entry of `hits` catches what falls off the list, and is not counted.
    """
    count = 0
    for document in by_name:
        scores[document] = np.float32(scores[document])  # Lucene sums in float64, and then rounds.
        if scores[document] > 0:
            rank = count
            while rank > 0 and scores[hits[rank - 1]] < scores[document]:
                hits[rank] = hits[rank - 1]
                rank -= 1
            hits[rank] = document
            count = min(count + 1, len(hits) - 1)
    return count
