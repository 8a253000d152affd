import hashlib
from random import Random

import numpy as np

from afield.core import lazy_kernel as lazy
from afield.core.jit import helper
from afield.core.kernel_digest import PADDING, SCRATCH_WORDS, digest_of


@helper
def doubled(record):
    return 2 * record.item


def add_up(records, totals):
    totals[0].item = 0
    for index in range(len(records)):
        totals[0].item += doubled(records[index])
    return totals[0].item


def test_a_lazy_kernel_is_interpreted_until_its_time_is_up_and_then_loaded_at_once(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(lazy, "_SECONDS_BEFORE_COMPILING", 10)
    ticks = iter(range(10_000))
    monkeypatch.setattr(lazy, "perf_counter", lambda: next(ticks))
    records, totals = np.ones(100, [("item", "i8")]), np.zeros(1, [("item", "i8")])

    kernel = lazy.lazy_kernel(add_up)
    assert kernel(records[:3], totals) == 6 and not kernel._compiled.signatures
    assert kernel(records, totals) == 200 and kernel._compiled.signatures

    in_another_process = lazy.lazy_kernel(add_up)
    assert in_another_process(records[:3], totals) == 6 and in_another_process._compiled.signatures


def test_a_kernels_digest_is_that_of_hashlib_on_both_sides_of_a_blocks_end():
    digest, rng = lazy.interpreted(digest_of), Random(0)
    for length in 0, 1, 55, 56, 63, 64, 119, 120, 300:
        message = np.frombuffer(bytearray(rng.randbytes(length + PADDING)), np.uint8)
        expected = hashlib.sha256(message[:length]).hexdigest()[:16]
        assert f"{digest(message, length, np.zeros(SCRATCH_WORDS, np.int64)):016x}" == expected
