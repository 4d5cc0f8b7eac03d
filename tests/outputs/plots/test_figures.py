"""Each test reads a figure's lesson off what was drawn, without asking the solver."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

from svm_qp import figures
from tests.outputs.plots.drawn import arrows, distances, labels, spots


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def classes(ax):
    return spots(ax, "class +1"), spots(ax, "class −1")


def separates(ax, line):
    plus, minus = (distances(points, line) for points in classes(ax))
    return np.outer(plus, minus).max() < 0


def margin(ax):
    return abs(distances(spots(ax, "margins"), spots(ax, "boundary"))).mean()


def errors(ax):
    """The +1 region may have several parts and holes, so count the outlines around each point."""
    rings = [
        type(ax.patches[0].get_path())(ring) for ring in ax.patches[0].get_path().to_polygons()
    ]
    plus, minus = (
        sum(ring.contains_points(points) for ring in rings) % 2 for points in classes(ax)
    )
    return (plus == 0).sum() + minus.sum()


def areas(ax):
    curves = [line for line in ax.lines if "AUC" in line.get_label()]
    return [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in curves]


def test_there_is_one_for_each_figure_and_diagram():
    assert [maker.__name__ for maker in figures.ALL] == [
        *(f"figure_9_{number}" for number in range(1, 13)),
        *("hard_margin_diagram", "soft_margin_diagram"),
    ]


def test_9_1_beta_is_normal_to_the_hyperplane_and_points_to_the_positive_side():
    (ax,) = figures.figure_9_1().axes
    (tail,), (tip,) = arrows(ax)
    assert_allclose((spots(ax, "hyperplane") - tail) @ (tip - tail), 0, atol=1e-12)
    words = {text.get_text(): text.get_position() for text in ax.texts}
    inside = ax.patches[0].get_path().contains_points([tip, words["f > 0"], words["f < 0"]])
    assert inside.tolist() == [True, True, False]


def test_9_2_three_different_lines_separate():
    left, right = figures.figure_9_2().axes
    lines = [spots(left, f"hyperplane {number}") for number in (1, 2, 3)]
    assert all(separates(left, line) for line in lines) and errors(right) == 0
    assert all(abs(distances(a, b)).max() > 1 for a, b in pairwise(lines))


def test_9_3_support_vectors_are_the_nearest_points():
    (ax,) = figures.figure_9_3().axes
    tails, tips = arrows(ax)
    assert_allclose(np.linalg.norm(tips - tails, axis=1), [margin(ax)] * 3)
    nearest = [abs(distances(points, spots(ax, "boundary"))).min() for points in classes(ax)]
    assert_allclose(nearest, margin(ax))


def test_9_4_the_star_is_in_both_hulls():
    (ax,) = figures.figure_9_4().axes
    star = spots(ax, "in both hulls")
    for name in ("+1", "−1"):
        edges = pairwise(spots(ax, f"hull of class {name}"))
        assert min(distances(star, edge)[0] for edge in edges) > -1e-12


def test_9_5_one_point_turns_the_boundary_and_shrinks_the_margin():
    left, right = figures.figure_9_5().axes
    assert len(np.vstack(classes(right))) == len(np.vstack(classes(left))) + 1
    assert margin(right) < margin(left) / 4
    assert not separates(right, spots(right, "the earlier boundary"))
    assert separates(right, spots(right, "boundary"))


def test_9_6_only_the_two_added_points_are_misclassified():
    left, right = figures.figure_9_6().axes
    assert len(spots(left, "inside the margin")) == 2 and errors(left) == 0
    numbered = {text.get_text(): list(text.xy) for text in right.texts}
    assert spots(right, "misclassified").tolist() == [numbered["11"], numbered["12"]]
    assert errors(right) == 2


def test_9_7_the_margin_narrows_with_the_budget():
    panels = figures.figure_9_7().axes
    assert all(margin(wide) > 1.1 * margin(narrow) for wide, narrow in pairwise(panels))
    assert len({ax.axis() for ax in panels}) == 1


def test_9_8_and_9_9_kernels_succeed_where_a_line_fails():
    linear, kernels = figures.figure_9_8().axes[1], figures.figure_9_9().axes
    assert errors(linear) > 30 and all(errors(ax) < 8 for ax in kernels)
    assert all(f": {errors(ax)} of 100" in ax.get_title() for ax in (linear, *kernels))


def test_9_10_and_9_11_the_best_in_training_is_not_the_best_in_testing():
    training, testing = figures.figure_9_10().axes[1], figures.figure_9_11().axes[1]
    assert labels(training)[np.argmax(areas(training))].startswith("radial, γ = 0.1\n")
    assert min(areas(testing)[1:3]) > areas(testing)[3]


def test_9_12_only_the_hinge_reaches_zero():
    (ax,) = figures.figure_9_12().axes
    m, hinge = spots(ax, "hinge").T
    assert_allclose(hinge, np.maximum(0, 1 - m))
    assert_allclose(spots(ax, "logistic")[:, 1], np.log(1 + np.exp(-m)))


def test_the_diagrams_measure_m_and_each_slack():
    hard, soft = figures.hard_margin_diagram().axes[0], figures.soft_margin_diagram().axes[0]
    assert separates(hard, spots(hard, "boundary"))
    for ax in (hard, soft):
        assert_allclose(np.linalg.norm(np.subtract(*arrows(ax, -1)), axis=1), [margin(ax)] * 2)
    slacks = np.linalg.norm(np.subtract(*arrows(soft)), axis=1) / margin(soft)
    written = [text.get_text() for text in soft.texts if "ξ" in text.get_text()]
    assert written == [f"ξ = {slack:.1f}" for slack in slacks] and slacks.min() < 1 < slacks.max()
