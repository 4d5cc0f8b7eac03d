"""The shortcuts in the finishing step's linear algebra, against dense NumPy."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import svm_qp as svm
from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.problem import pose
from svm_qp.solving.active_set.cholesky import ReusedFactor
from svm_qp.solving.active_set.face import Face
from svm_qp.solving.active_set.gram import Gram
from svm_qp.solving.active_set.kept_rows import KeptRows
from svm_qp.solving.dual import Dual

X = np.random.default_rng(0).normal(size=(1500, 20))
K = rbf_kernel(X, gamma=0.05)


@pytest.mark.parametrize(("capacity", "roomy"), [(0, 0), (30, 30), (200, 40), (1500, 1500)])
def test_kept_rows_stay_right_as_they_make_way(capacity, roomy):
    rng, table = np.random.default_rng(1), np.full((capacity, 1500), np.nan)
    kept = KeptRows(table, FLOATS, lambda rows, columns: K[rows][:, columns], 20, True, roomy)
    for _ in range(40):
        rows = rng.choice(150, rng.integers(1, 60), replace=False)
        weights, block = rng.normal(size=(len(rows), 2)), kept.block(rows)
        assert kept.combine(rows, weights) == pytest.approx(K[:, rows] @ weights, abs=1e-13)
        assert (block is None) == (len(rows) > capacity)
        assert block is None or np.array_equal(block, K[np.ix_(rows, rows)])


@pytest.mark.parametrize(("dropped", "added"), [(0, 0), (9, 0), (0, 9), (15, 20), (300, 5)])
def test_a_reused_factor_solves_the_changed_block(dropped, added):
    rng, factor = np.random.default_rng(2), ReusedFactor(1500)
    factor.solver(np.arange(600), lambda rows, columns: K[np.ix_(rows, columns)])
    rows = rng.permutation(np.arange(dropped, 600 + added))
    solve, right = factor.solver(rows, lambda i, j: K[np.ix_(i, j)]), rng.normal(size=len(rows))
    assert solve(right) == pytest.approx(np.linalg.solve(K[np.ix_(rows, rows)], right), abs=1e-10)


@pytest.mark.parametrize("size", [1, 1e-14, 1e-60])
def test_a_large_face_and_its_neighbour_have_all_their_digits(size):
    dual = Dual(pose(X, X[:, 0] > 0, cost=1, kernel=svm.Radial(0.05)), FLOATS)
    program, face = dual.program(1.0), None
    for free in (np.arange(1300), np.arange(4, 1303)):
        face, rows = Face(program, free, before=face), dual.first[free]
        system = np.block([[K[np.ix_(rows, rows)], np.ones((len(free), 1))], [free * 0 + 1, 0]])
        right = np.random.default_rng(3).normal(size=len(free) + 1) * size
        solved, expected = (
            np.append(*face.solve(right[:-1], right[-1:])),
            np.linalg.solve(system, right),
        )
        # Noise, which only an error estimate solves for, needs just a few digits.
        assert (
            np.abs(solved - expected).max()
            <= (1e-11 if size == 1 else 1e-2) * np.abs(expected).max()
        )


@pytest.mark.parametrize("size", [1, 1e-60])
@pytest.mark.parametrize("share", [1e-3, 1e-5, 1e-9])
def test_a_rough_product_is_as_close_as_was_asked(size, share):
    kernel, rows = svm.Radial(0.05), np.arange(400)
    weights = np.random.default_rng(4).normal(size=(400, 3)) * size
    rough = Gram(kernel, X, kernel.sizes(X), FLOATS).combine_roughly(rows, weights, share * size)
    assert np.abs(rough - K[:, rows] @ weights).max() <= share * size
