"""What the three soft-margin types share."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from svm_qp.data.document import Block, Equation, Text, tex_number
from svm_qp.data.notation import tex_vector
from svm_qp.homework import planting, reasoning
from svm_qp.homework.exercise import FitExercise, numbers
from svm_qp.homework.worked.working import say


@dataclass(frozen=True, eq=False, repr=False)
class SoftExercise(FitExercise):
    cost: str

    @property
    def options(self) -> dict[str, Any]:
        return {"cost": self.cost}

    @property
    def stated_cost(self) -> Fraction:
        return self.convention.state("cost", Fraction(self.cost))

    @property
    def is_as_planted(self) -> bool:
        shaped = planting.has_places(self.fit, on=3, inside=1, misclassified=1)
        return shaped and self.fit.alpha_unique

    def statement(self) -> list[Block]:
        c = self.convention
        return [
            say(
                f"With $f(x) = {c.function_tex}$ and $C = {tex_number(self.stated_cost)}$, the "
                "soft-margin problem for the data below is"
            ),
            Equation(
                [
                    rf"\text{{minimise}} \quad & {c.penalty_tex} + C \sum_i \xi_i",
                    r"\text{subject to} \quad & y_i f(x_i) \ge 1 - \xi_i, \quad \xi_i \ge 0.",
                ]
            ),
        ]

    def given_optimum(self) -> Block:
        c = self.convention
        return say(
            f"Its optimum has ${c.beta_tex} = {tex_vector(self.exact.beta or ())}$ and "
            f"${c.beta0_tex} = {tex_number(c.state('beta0', self.exact.beta0))}$."
        )

    def slack_steps(self, **more: Sequence[Text]) -> list[Block]:
        exact, row = self.exact, max(range(len(self.y)), key=self.exact.slack.__getitem__)
        columns = {
            "f(x_i)": numbers([reasoning.value_at(self.fit, x) for x in self.X]),
            "y_i f(x_i)": numbers(exact.functional_margins),
            r"\xi_i": numbers(exact.slack),
        }
        return [
            say(
                r"Slack costs something, so each $\xi_i$ is the least that is feasible: "
                rf"$\xi_i = \max(0, 1 - y_i f(x_i))$. For observation {row + 1}, say,"
            ),
            Equation([f"f(x_{row + 1}) = {reasoning.tex_value(self.fit, self.X[row])}."]),
            self.table(**columns, **more),
        ]
