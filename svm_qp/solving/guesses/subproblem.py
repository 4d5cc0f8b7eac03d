"""The dual on one working set, with the other variables held, and five ways to improve it."""

import numpy as np

from svm_qp.data.arithmetic import Solver, floats
from svm_qp.data.kernels.blocks import sub_block
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.solving.active_set.cholesky import ReusedFactor, cholesky
from svm_qp.solving.active_set.program import Program
from svm_qp.solving.guesses.conjugate_gradients import Nystrom, conjugate_gradients
from svm_qp.solving.guesses.interior_point import KktSolver, Step, interior_point


class Subproblem:
    """minimise ½dᵀHd + gᵀd subject to Σd = total and lower ≤ d ≤ upper, for a step d from x.

    `gradient` is g, on these rows alone. H may be in float32. Its rounding is then relative
    to the step, and not to x.
    """

    def __init__(self, program: Program, rows: Indices, x: Floats, gradient: Floats) -> None:
        self.rows, self.hessian = rows, program.block(rows, keep=False)
        if program.features:
            features = program.columns[rows, : program.features]
            self.hessian += (features / program.softness[: program.features]) @ features.T
        dtype = self.hessian.dtype
        self.x, self.gradient = x[rows], gradient.astype(dtype)
        self.total = -float(x.sum()) if program.equalities.shape[1] else None
        self.bounds = [limit[rows] for limit in program.box.limits]
        self.lower, self.upper = ((bound - self.x).astype(dtype) for bound in self.bounds)
        self.mean_diagonal = float(self.hessian.trace()) / len(rows)
        self.least_ridge = (2e-6 if dtype == np.float32 else 1e-12) * self.mean_diagonal
        self.start = np.zeros(len(rows), dtype)
        self.projected = self._projected(self.start, self.gradient)

    def after(self, step: Floats) -> Floats:
        """x + step, exactly on each bound that the step reaches."""
        lower, upper = self.bounds
        moved = np.where(step <= self.lower, lower, self.x + step)
        return np.where(step >= self.upper, upper, moved)

    def pivot_in_blocks(self) -> Step | None:
        """The optimum, by block principal pivoting (Júdice and Pires, 1994), or None.

        Hold the variables that leave the box and free the violators, while their count falls.
        """
        step, gradient, free, before = self.start.copy(), self.gradient, self._first_free(), np.inf
        factor = ReusedFactor(len(step))
        while free.any():
            rows = np.flatnonzero(free)
            solve = self._kkt_solver(factor.solver(rows, self._block), len(rows))
            change, intercept = solve(-gradient[rows], self._missing(step))
            step[rows] += change
            gradient = self.hessian @ step + self.gradient
            swaps = self._swaps(step, gradient + intercept, free)
            count = int(np.count_nonzero(swaps))
            if count == 0:
                return step, intercept
            if count >= before:
                break
            step, free, before = self._clip(step), free ^ swaps, count
            gradient = self.hessian @ step + self.gradient
        return None

    def pivot_singly(self, accuracy: float) -> Step | None:
        """The optimum, by swapping one variable at a time. None if that takes too long.

        Each step stops at the first bound, so this ends even where H is nearly singular.
        """
        from scipy.linalg.lapack import dgesv

        # The last row is Σd = total. Its corner lets the intercept move even if nothing is free.
        size = len(self.rows)
        matrix = np.full((size + 1, size + 1), float(self.total is not None))
        matrix[:size, :size], matrix[size, size] = self.hessian, -1e-14 / self.mean_diagonal
        matrix.flat[: -1 : size + 2] += self.least_ridge
        lower, upper = np.append(self.lower, -np.inf), np.append(self.upper, np.inf)
        gradient, step = np.append(self.gradient, -(self.total or 0.0)), np.zeros(size + 1)
        free = (lower < 0) & (upper > 0)
        for _ in range(6 * self.unsettled + 10):
            (rows,) = free.nonzero()
            slab, now = matrix.take(rows, axis=0), step[rows]
            change = dgesv(slab.take(rows, axis=1), -gradient[rows])[2]
            intercept, change[-1] = float(change[-1]), 0
            bounds = np.where(change > 0, upper[rows], lower[rows])
            overshoot = abs(change) / (abs(bounds - now) + 1e-300)
            worst = overshoot.argmax()
            change /= max(overshoot[worst], 1)
            step[rows], gradient = now + change, gradient + change.dot(slab)
            if overshoot[worst] > 1:
                step[rows[worst]], free[rows[worst]] = bounds[worst], False
                continue
            violation = (gradient + intercept) * np.where(step == lower, -1.0, 1.0)
            violation[rows] = 0
            entering = violation.argmax()
            if violation[entering] <= accuracy:
                return step[:size], intercept
            free[entering] = True
        return None

    def pivot_inexactly(self, accuracy: float, most: int) -> Step | None:
        """The same swaps, each after a few of at most `most` conjugate-gradient steps.

        This is the primal-dual active-set method (Hintermüller, Ito and Kunisch, 2002). It ends
        once the typical KKT residual is under `accuracy`.
        """
        step, gradient, free = self.start, self.gradient, self._first_free()
        residual, nystrom = rms(self.projected), Nystrom(self.hessian, min(len(step) // 16, 400))
        while free.any():
            goal = max(residual / 4, accuracy / 2)
            found = conjugate_gradients(
                self.hessian, free, -gradient, self._missing(step), goal, most, nystrom.on(free)
            )
            if found is None:
                break
            step, gradient, most = step + found.x, gradient + found.product, most - found.steps - 2
            free = free ^ self._swaps(step, gradient + found.multiplier, free)
            unclipped, step = step, self._clip(step)
            clipped = np.flatnonzero(step != unclipped)
            gradient = gradient + (step - unclipped)[clipped] @ self.hessian[clipped]
            reached = rms(self._projected(step, gradient + found.multiplier))
            if reached <= accuracy:
                return step, found.multiplier
            residual = min(reached, residual)
        return None

    def by_interior_points(self) -> Step:
        """The optimum, even where H is nearly singular."""
        # The method expects multipliers near 0.01. Where f is flat they are far smaller.
        unit = min(100 * rms(self.gradient), 1) or 1
        hessian, ridge = floats(self.hessian) / unit, self.least_ridge / unit

        def gradient_at(step: Floats) -> Floats:
            return self.gradient / unit + hessian @ step

        def solver_for(matrix: Floats) -> KktSolver:
            return self._kkt_solver(cholesky(matrix), len(matrix))

        step, intercept = interior_point(
            gradient_at,
            lambda diagonal: solver_for(_with_ridge(hessian.copy(), diagonal + ridge)),
            (self.lower, self.upper),
            self.total,
            self._typical_size(),
        )
        # Putting variables on their bounds has moved the gradient, so solve for the rest again.
        (rows,) = ((step > self.lower) & (step < self.upper)).nonzero()
        if len(rows) == 0:
            return step, intercept * unit
        solve = solver_for(_with_ridge(sub_block(hessian, rows, rows), ridge))
        change, intercept = solve(-gradient_at(step)[rows], self._missing(step))
        step[rows] += change
        return self._clip(step), intercept * unit

    def _typical_size(self) -> float:
        used = self.x[self.x != 0]
        widest = float((self.upper - self.lower).max())
        return rms(used) if len(used) else min(1 / self.mean_diagonal, widest)

    def admm(self, rho_factor: float) -> tuple[Step, float]:
        """ADMM (Boyd and others, 2011), until the KKT residual is 40% of what it was.

        Also returns the factor on ρ to start from next time.
        """
        rho = max(2 * rho_factor * rms(self.gradient) / self._typical_size(), self.least_ridge)
        step, scaled_dual = self.start, (self.projected - self.gradient) / rho
        enough = rms(self.projected) / 2.5
        for _ in range(3):
            solve = self._kkt_solver(cholesky(_with_ridge(self.hessian.copy(), rho)), len(step))
            for count in range(1, 41):
                unclipped, intercept = solve(rho * (step - scaled_dual) - self.gradient, self.total)
                relaxed = 1.7 * unclipped - 0.7 * step + scaled_dual
                step, before = self._clip(relaxed), step
                scaled_dual = relaxed - step
                if count % 5 == 0:
                    gradient = self.hessian @ step + self.gradient + intercept
                    if rms(self._projected(step, gradient)) <= enough:
                        return (step, intercept), rho_factor
            # Too slow: move ρ towards where the primal and dual residuals balance.
            primal, dual = rms(self.hessian @ (unclipped - step)), rho * rms(step - before)
            change = min(
                max((primal / (30 * dual + 1e-300)) ** 0.5, 0.2, self.least_ridge / rho), 5
            )
            rho, scaled_dual, rho_factor = rho * change, scaled_dual / change, rho_factor * change
        return (step, intercept), rho_factor

    def _block(self, rows: Indices, columns: Indices) -> Floats:
        block = sub_block(self.hessian, rows, columns)
        return _with_ridge(block, self.least_ridge) if rows is columns else block

    def _kkt_solver(self, invert: Solver, size: int) -> KktSolver:
        """(right, total) ↦ the d and b with Md + b = right and Σd = total, given M's inverse."""
        ones = np.ones(size, self.hessian.dtype)
        shift = invert(ones)
        shift_total = shift.dot(ones)

        def solve(right: Floats, total: float | None) -> Step:
            step = invert(right)
            intercept = 0.0 if total is None else float((step.dot(ones) - total) / shift_total)
            return step - intercept * shift, intercept

        return solve

    @property
    def unsettled(self) -> int:
        """How many variables are inside the box or violate their condition."""
        return int(np.count_nonzero(self._first_free()))

    def _first_free(self) -> Array:
        return (self.projected != 0) | ((self.lower < 0) & (self.upper > 0))

    def _swaps(self, step: Floats, gradient: Floats, free: Array) -> Array:
        """The free variables that are outside the box, and the held ones that are violators."""
        return np.where(free, self._clip(step) != step, self._projected(step, gradient) != 0)

    def _missing(self, step: Floats) -> float | None:
        return None if self.total is None else self.total - float(step.sum())

    def _clip(self, step: Floats) -> Floats:
        return np.minimum(np.maximum(step, self.lower), self.upper)

    def _projected(self, step: Floats, gradient: Floats) -> Floats:
        """The gradient, with 0 where a bound stops the variable from following it."""
        return gradient * np.where(gradient > 0, step > self.lower, step < self.upper)


def _with_ridge(block: Floats, ridge: float | Floats) -> Floats:
    block.flat[:: len(block) + 1] += ridge
    return block


def rms(values: Floats) -> float:
    return (float(values.dot(values)) / len(values)) ** 0.5
