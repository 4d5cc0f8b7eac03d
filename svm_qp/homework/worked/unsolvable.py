"""Why a problem has no solution: hulls that overlap, or a budget that is not valid."""

import numpy as np

from svm_qp.data.document import Block, Equation, Math, Table, Text
from svm_qp.data.errors import BudgetError, NotSeparableError
from svm_qp.data.notation import (
    readable,
    tex_entry,
    tex_equals,
    tex_exact,
    tex_terms,
    tex_vector,
    wrap_terms,
)
from svm_qp.homework.worked.primal import MOST_FEATURES, MOST_POINTS
from svm_qp.homework.worked.working import Symbols, say, sub


def overlap(w: Symbols, error: NotSeparableError) -> list[Block]:
    """The certificate: weights λ ≥ 0 under which the constraints add up to 0 ≥ 1 or worse."""
    used = np.flatnonzero(error.weights)
    if w.problem.intercept:
        words = (
            "The convex hulls of the two classes share a point. That is, there are weights "
            r"$\lambda_i \ge 0$, which sum to 1 within each class, that give both the same mean $m$"
        )
    else:
        words = (
            f"The origin lies in the convex hull of the points $y_i {w.mapped('x_i')}$. That is, "
            r"there are weights $\lambda_i \ge 0$, which sum to 1, that make their mean 0"
        )
    total, offset = (2, rf"{w.offset_tex} \sum_i \lambda_i y_i") if w.problem.intercept else (1, "")
    return [
        say(f"{words}:"),
        *_mixtures(w, error, list(used)),
        say(
            r"Multiply each constraint $y_i f(x_i) \ge 1$ by its $\lambda_i$ and add them up. The "
            f"right side is {total}. But whatever $f$ is, the left side is"
        ),
        Equation(
            [
                rf"\sum_i \lambda_i y_i f(x_i) = {w.beta_tex}^\top \left(\sum_i \lambda_i y_i "
                rf"{w.mapped('x_i')}\right){offset} = 0"
            ]
        ),
        say(
            f"Since 0 is less than {total}, no $f$ meets every constraint: the classes are not "
            "separable, and there is no hard margin. The dual shows it too, for it grows without "
            r"bound along $\alpha$ in proportion to $\lambda$. Allow slack with a cost or a "
            "budget, or try another kernel."
        ),
    ]


def _mixtures(w: Symbols, error: NotSeparableError, used: list[int]) -> list[Block]:
    weights = [readable(weight) for weight in error.weights]
    rows: list[list[Text]] = [
        [str(i + 1), Math(f"{w.y[i]:+}"), Math(tex_entry(weights[i]))] for i in used[:MOST_POINTS]
    ]
    blocks: list[Block] = [Table([Math("i"), Math("y_i"), Math(r"\lambda_i")], rows)]
    if len(used) > MOST_POINTS:
        return [*blocks, say(f"These are the first of {len(used):,} that are not 0.")]
    equals = tex_equals(*weights)
    if not w.problem.intercept:
        terms = tex_terms((weights[i] * w.y[i], w.mapped(sub("x", i))) for i in used)
        return [*blocks, Equation(wrap_terms(f"0 &{equals}", terms))]
    plus, minus = (
        tex_terms((weights[i], w.mapped(sub("x", i))) for i in used if w.y[i] == sign)
        for sign in (1, -1)
    )
    lines = wrap_terms(f"m &{equals}", plus) + wrap_terms(f"&{equals}", minus)
    if w.is_linear and len(error.point) <= MOST_FEATURES:
        point = [readable(value) for value in error.point]
        lines.append(f"&{tex_equals(*weights, *point)} {tex_vector(point)}")
    return [*blocks, Equation(lines)]


def invalid_budget(w: Symbols, error: BudgetError) -> list[Block]:
    least, most = (tex_exact(readable(end)) for end in (error.least, error.most))
    size = "size" if w.problem.weights is None else "total weight"
    constant = (
        f"the constant $f$ that gives the larger class no slack gives each observation of the "
        f"smaller a slack of 2, and so spends twice that class's {size}"
        if w.problem.intercept
        else "$f = 0$ gives every observation a slack of 1"
    )
    if error.least >= error.most:
        verdict = "No budget lies between these, so none is valid. Try a nonlinear kernel."
    else:
        fault = "too large" if w.problem.budget >= error.most else "too small"
        verdict = f"So the budget must be at least ${least}$ and less than ${most}$: it is {fault}."
    return [
        say(
            f"The least total slack that any $f$ can reach, which a linear program finds, is "
            f"${least}$. Under a smaller budget the constraints cannot all hold."
        ),
        say(
            f"At the other end, {constant}: ${most}$ in all. From that budget on, "
            f"${w.beta_tex} = 0$ is feasible, and $M = 1/{w.convention.norm_tex}$ is unbounded."
        ),
        say(verdict),
    ]
