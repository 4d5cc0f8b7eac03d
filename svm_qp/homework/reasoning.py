"""Steps that several exercises share, for data in the plane."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from svm_qp.data.conventions import Convention
from svm_qp.data.document import Block, Equation, tex_number
from svm_qp.data.notation import count_from_one, tex_factor, tex_sum, tex_vector
from svm_qp.data.radicals import tex_root
from svm_qp.homework.exercise import tex_point
from svm_qp.homework.planting import dot, minus
from svm_qp.homework.worked.working import say
from svm_qp.optimality.solution import ExactSolution, Solution


def tex_affine(beta: Sequence[Any], beta0: Any) -> str:
    return tex_sum([*((value, f"X_{j + 1}") for j, value in enumerate(beta)), (beta0, "")])


def exactly(fit: Solution) -> tuple[ExactSolution, tuple[Fraction, ...]]:
    """The fractions of a linear fit to rational data, and its β."""
    assert fit.exact is not None and fit.exact.beta is not None
    return fit.exact, fit.exact.beta


def value_at(fit: Solution, x: Sequence[Any]) -> Fraction:
    exact, beta = exactly(fit)
    return dot(beta, x) + exact.beta0


def tex_value(fit: Solution, x: Sequence[Any]) -> str:
    """βᵀx + β₀ with its numbers filled in, and then its value."""
    exact, beta = exactly(fit)
    products = [rf"{tex_factor(b)} \cdot {tex_factor(v)}" for b, v in zip(beta, x, strict=True)]
    return " + ".join([*products, tex_factor(exact.beta0)]) + f" = {tex_number(value_at(fit, x))}"


def tex_squared_norm(fit: Solution, convention: Convention) -> str:
    exact, beta = exactly(fit)
    squares = " + ".join(rf"\left({tex_number(value)}\right)^2" for value in beta)
    return f"{convention.norm_tex}^2 &= {squares} = {tex_number(exact.squared_norm)}"


def margin_value(fit: Solution, convention: Convention) -> Equation:
    c = convention
    width = tex_root(c.state_squared_margin(exactly(fit)[0].squared_norm))
    return Equation([tex_squared_norm(fit, c), f"{c.margin_symbol} &= {c.margin_tex} = {width}"])


def from_the_hulls(
    fit: Solution, convention: Convention, rows: Sequence[int] | None = None
) -> list[Block]:
    """A hard-margin hyperplane as the bisector of the closest points of the two convex hulls.

    Those points are the classes' means weighted by α. `rows` gives the observations' indices in
    the exercise, where the fit is to only some of them.
    """
    c, (exact, beta), X = convention, exactly(fit), fit.data.points.fractions()
    rows = rows or range(fit.data.n)
    ends, places = [], []
    for sign, name in ((1, "p"), (-1, "q")):
        members = [i for i in exact.support if fit.data.y[i] == sign]
        shares = [2 * exact.alpha[i] / sum(exact.alpha) for i in members]
        ends.append([dot(shares, X[members, j]) for j in range(fit.data.p)])
        mixture = tex_sum(
            (share, tex_point(X[i])) for share, i in zip(shares, members, strict=True)
        )
        places.append(f"{name} &= {mixture}" + f" = {tex_vector(ends[-1])}" * (len(members) > 1))
    (p, q), gap = ends, minus(*ends)
    middle = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
    sign = "" if c.symbols == "w-t" else "-"
    return [
        say(
            "The closest points of the two classes' convex hulls are $p$ in class $+1$ and $q$ in "
            f"class $-1$. {_how_they_are_found(fit, rows)}"
        ),
        Equation(places),
        say("The hyperplane bisects $p - q$ at a right angle, with $f(p) = 1$ and $f(q) = -1$:"),
        Equation(
            [
                rf"{c.beta_tex} &= \frac{{2(p - q)}}{{\lVert p - q \rVert^2}} = "
                rf"\frac{{2{tex_vector(gap)}}}{{{tex_number(dot(gap, gap))}}} = "
                + tex_vector(beta),
                rf"{c.beta0_tex} &= {sign}{c.beta_tex}^\top \frac{{p + q}}{{2}} = {sign}"
                rf"{tex_vector(beta)}^\top {tex_vector(middle)} = "
                + tex_number(c.state("beta0", exact.beta0)),
                f"f(x) &= {tex_affine(beta, exact.beta0)}",
            ]
        ),
    ]


def _how_they_are_found(fit: Solution, rows: Sequence[int]) -> str:
    X, y, support = fit.data.points.fractions(), fit.data.y, list(fit.support)
    names = count_from_one([rows[i] for i in support])
    if len(support) == 2:
        return f"A sketch shows that they are observations {names}."
    if len(support) > 3:
        return (
            f"Observations {names} span two parallel edges that face each other, so any two "
            "points straight across from each other will do."
        )
    lone = next(i for i in support if sum(y[support] == y[i]) == 1)
    a, b = (i for i in support if i != lone)
    edge, reach = minus(X[b], X[a]), minus(X[lone], X[a])
    share = Fraction(dot(edge, reach), dot(edge, edge))
    return (
        f"A sketch shows that observation {rows[lone] + 1} faces the edge from observation "
        f"{rows[a] + 1} to observation {rows[b] + 1}. From the start of that edge, it lies at "
        f"$v = {tex_point(reach)}$ and the edge's end at $e = {tex_point(edge)}$, so its "
        rf"perpendicular lands $v^\top e / e^\top e = {tex_number(share)}$ of the way along."
    )


def hard_problem(convention: Convention) -> Block:
    return say(
        f"The maximal margin classifier $f(x) = {convention.function_tex}$ minimises "
        rf"${convention.penalty_tex}$ subject to $y_i f(x_i) \ge 1$ for these observations."
    )
