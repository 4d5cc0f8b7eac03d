"""The certificate shares a pass over the kernel, and still trusts nothing of the solver's."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import svm_qp as svm
from svm_qp.data.problem import pose
from svm_qp.optimality.kernel_sums import GramTable, KernelSum
from svm_qp.optimality.kkt import Candidate, Shared, check_conditions

RNG = np.random.default_rng(0)
X = RNG.normal(size=(700, 4))
Y = np.where(X[:, 0] + RNG.normal(size=700) > 0, 1, -1)
KERNEL, IN_ORDER = svm.Radial(0.25), np.arange(700)


def passes(fit, sums, problem):
    candidate = Candidate(fit.alpha, fit.beta0)
    shared = Shared(sums, IN_ORDER)
    return check_conditions(problem, candidate, tolerance=1e-9, strict=True, shared=shared).passed


def sums_of(kind, kernel, points, fit):
    sizes = kernel.sizes(points)
    if kind is GramTable:
        return GramTable(kernel, points, sizes)
    return KernelSum(kernel, points, sizes, fit.alpha * Y)


@pytest.mark.parametrize("changed", [0, 3, 700])
def test_a_sum_follows_a_change_of_weights(changed):
    weights = RNG.normal(size=700) * (RNG.random(700) < 0.7)
    total, other = KernelSum(KERNEL, X, KERNEL.sizes(X), weights), weights.copy()
    other[:changed] += 1e-6
    assert total.at(other) == pytest.approx(rbf_kernel(X, gamma=0.25) @ other, abs=1e-12)


@pytest.mark.parametrize("kind", [KernelSum, GramTable])
@pytest.mark.parametrize(("points", "kernel"), [(X * 1.001, KERNEL), (X, svm.Radial(0.2501))])
def test_work_on_another_problem_certifies_nothing(kind, points, kernel):
    fit = svm.solve(points, Y, cost=1, kernel=kernel)
    sums = sums_of(kind, kernel, points, fit)
    assert passes(fit, sums, pose(points, Y, cost=1, kernel=kernel))
    assert not passes(fit, sums, pose(X, Y, cost=1, kernel=KERNEL))


def test_the_sum_at_the_optimum_does_not_certify_another_alpha():
    best, other = (svm.solve(X, Y, cost=cost, kernel=KERNEL) for cost in (1, 0.999))
    problem, sums = pose(X, Y, cost=1, kernel=KERNEL), sums_of(KernelSum, KERNEL, X, best)
    alpha, (i, j) = best.alpha.copy(), np.flatnonzero((best.alpha % 1 > 0) & (Y > 0))[:2]
    alpha[[i, j]] += 1e-6, -1e-6
    for wrong in (Candidate(alpha, best.beta0), Candidate(other.alpha, other.beta0)):
        report = check_conditions(problem, wrong, tolerance=1e-9, shared=Shared(sums, IN_ORDER))
        assert not report.passed


def test_a_sum_whose_rounding_could_matter_is_not_shared():
    problem, weights = pose(X, Y, cost=1, kernel=KERNEL), RNG.normal(size=700)
    shared = Shared(GramTable(KERNEL, X, KERNEL.sizes(X)), IN_ORDER)
    assert shared.scores(problem, weights) is not None
    assert shared.scores(problem, 1e6 * weights) is None
