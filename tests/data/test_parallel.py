"""Blocks on several threads."""

import time

import numpy as np
import pytest

import svm_qp as svm
from svm_qp.data.parallel import block_threads, map_blocks


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("shape", [(0, 10), (1, 400_000), (7, 3), (3001, 900)])
def test_the_blocks_cover_each_row_once_and_in_order(threads, shape):
    with block_threads(threads):
        blocks = map_blocks(lambda part: list(range(shape[0])[part]), shape, 2, "Counting")
    assert all(blocks)
    assert sum(blocks, []) == list(range(shape[0]))  # noqa: RUF017


@pytest.mark.parametrize("failing_row", [0, 1500, 2999])
def test_an_error_in_any_block_reaches_the_caller(failing_row):
    def work(part):
        time.sleep(0.001)  # so that every thread gets a turn
        if part.start <= failing_row < part.stop:
            raise ZeroDivisionError

    with block_threads(4), pytest.raises(ZeroDivisionError):
        map_blocks(work, (3000, 900), 2, "Counting")


def test_the_number_of_threads_changes_no_bit():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(2500, 5)), rng.normal(size=2500) * (rng.random(2500) < 0.4)
    alone = svm.Radial(0.2).gram_times(X, weights)
    with block_threads(4):
        assert np.array_equal(svm.Radial(0.2).gram_times(X, weights), alone)
