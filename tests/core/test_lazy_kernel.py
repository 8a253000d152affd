import hashlib
from random import Random

import numpy as np
import pytest

from afield.core import lazy_kernel as lazy
from afield.core.interpreter import interpreted
from afield.core.jit import helper, kernel
from afield.core.kernel_digest import PADDING, SCRATCH_WORDS, digest_of


@helper
def doubled(record):
    return 2 * record.item


def add_up(rows, totals):
    totals[0].item = 0
    for index in range(len(rows)):
        totals[0].item += doubled(rows[index])
    return totals[0].item


ONES, TOTALS = np.ones(200, [("item", "i8")]), np.zeros(1, [("item", "i8")])


@pytest.fixture
def cold_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    return lazy.lazy_kernel(add_up)


def test_a_lazy_kernel_is_interpreted_for_100_rows_and_from_then_on_loaded_at_once(cold_kernel):
    assert cold_kernel(ONES[:64], TOTALS) == 128 and cold_kernel(ONES[:36], TOTALS) == 72
    assert not cold_kernel._compiled.signatures
    assert cold_kernel(ONES[:1], TOTALS) == 2 and cold_kernel._compiled.signatures

    in_another_process = lazy.lazy_kernel(add_up)
    assert in_another_process(ONES[:3], TOTALS) == 6 and in_another_process._compiled.signatures


def test_a_large_batch_is_not_interpreted_at_all(cold_kernel, monkeypatch):
    monkeypatch.delattr(lazy, "Interpreter")
    assert cold_kernel(ONES, TOTALS) == 400


def test_a_call_that_takes_too_long_to_interpret_is_made_again_in_compiled_code(cold_kernel, monkeypatch):
    times = iter([0, 0, 60, 60])
    monkeypatch.setattr("afield.core.interpreter.process_time", lambda: next(times))
    assert cold_kernel(ONES[:90], TOTALS) == 180 and cold_kernel._compiled.signatures


def test_a_helper_is_compiled_once_for_signed_integers_of_any_width():
    @helper
    def negated(number):
        return -number

    @kernel
    def add_negated(narrow, wide):
        return negated(narrow) + negated(wide) + negated(1)

    assert add_negated(np.int16(-(2**15)), 2**40) == 2**15 - 2**40 - 1
    assert len(negated.signatures) == 1


@pytest.mark.parametrize("digest", [interpreted(digest_of), interpreted(lambda *given: digest_of(*given))])
def test_a_kernels_digest_and_its_stand_in_are_hashlibs_on_both_sides_of_a_blocks_end(digest):
    rng = Random(0)
    for length in 0, 1, 55, 56, 63, 64, 119, 120, 300:
        message = np.frombuffer(bytearray(rng.randbytes(length + PADDING)), np.uint8)
        expected = hashlib.sha256(message[:length]).hexdigest()[:16]
        assert f"{digest(message, length, np.zeros(SCRATCH_WORDS, np.int64)):016x}" == expected
