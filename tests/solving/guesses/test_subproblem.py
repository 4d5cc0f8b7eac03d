"""The exact ways to solve a working set, against CVXPY on the same small problem."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel

import svm_qp as svm
from svm_qp.data.arithmetic import FLOATS
from svm_qp.data.problem import pose
from svm_qp.solving.dual import Dual
from svm_qp.solving.guesses.subproblem import Subproblem


def least_objective(K, y, cost, intercept):
    a = cp.Variable(len(y))
    constraints = [cp.multiply(y, a) >= 0, cp.multiply(y, a) <= cost]
    objective = cp.Minimize(cp.quad_form(a, cp.psd_wrap(K)) / 2 - y @ a)
    return cp.Problem(objective, constraints + [cp.sum(a) == 0] * intercept).solve("CLARABEL")


@pytest.mark.parametrize("method", ["pivot_singly", "by_interior_points"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("cost", [0.01, 1, 100])
@pytest.mark.parametrize("start", [0, 0.5, 1])
def test_a_nearly_singular_working_set_is_solved(method, intercept, cost, start):
    X, y = make_moons(41, noise=0.3, random_state=0)
    dual = Dual(pose(X, y, cost=cost, kernel=svm.Radial(0.3), intercept=intercept), FLOATS)
    program, x = dual.program(cost), start * cost * dual.y * 1.0
    gradient = program.gradient(x, np.zeros(len(program.target)))
    part = Subproblem(program, np.arange(len(x)), x, gradient)

    step, _ = part.pivot_singly(1e-12) if method == "pivot_singly" else part.by_interior_points()

    a, K = part.after(step), rbf_kernel(dual.X, gamma=0.3)
    assert (a * dual.y).min() >= 0
    assert (a * dual.y).max() <= cost
    assert not intercept or abs(a.sum()) <= 1e-9 * cost
    expected = least_objective(K, dual.y, cost, intercept)
    assert a @ K @ a / 2 - dual.y @ a == pytest.approx(expected, rel=1e-6)
