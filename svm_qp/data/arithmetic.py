"""The three kinds of number that the finishing step and the KKT check run on.

Each wraps the few operations that NumPy cannot do on its own for that kind. Everything else is
ordinary array code, written once: rationals live in arrays of objects. The finer kinds count
their work against any allowance, by formulas that were fitted to FLINT's running times.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from svm_qp.data import limits, tolerances
from svm_qp.data.allowance import spend
from svm_qp.data.numbers import Array, Floats, Indices, meant_ratio
from svm_qp.data.points import Points

Solver = Callable[[Array], Array]
Filler = Callable[[Indices | slice, Indices | slice], Array]
"""(rows, columns) ↦ that block of a matrix."""


class SingularError(ArithmeticError):
    """A linear system has no unique solution in this arithmetic."""


@dataclass(frozen=True)
class Arithmetic:
    """float64, and the interface of the other two."""

    name: str = "float64"
    eps: float = 2.0**-52
    """The relative error of one operation."""

    @property
    def is_float(self) -> bool:
        return self.name == "float64"

    def number(self, value: Any) -> Any:
        return float(value)

    def array(self, values: Any) -> Array:
        return values.floats if isinstance(values, Points) else np.asarray(values, dtype=float)

    def zeros(self, *shape: int) -> Array:
        return np.zeros(shape)

    def export(self, value: Any) -> Any:
        """The number as a user gets it: a Fraction if it is exact, else a float."""
        return float(value)

    def export_all(self, values: Array) -> Array:
        return floats(values) if self.eps else _each(self.export, values)

    def exceeds(self, values: Any, noise: Any) -> Any:
        """values > noise, where the noise is always given in floats."""
        return values > noise

    def rounded(self, values: Array) -> Array:
        """The values at this arithmetic's precision, so that their digits do not pile up."""
        return values

    def dot(self, left: Array, right: Array) -> Array:
        return left @ right

    def exponentials(self, left: Array, right: Array) -> Filler:
        """(rows, columns) ↦ that block of exp(left @ right), entry by entry."""

        def block(rows: Indices | slice, columns: Indices | slice) -> Array:
            exponents = left[rows] @ right[:, columns]
            return np.exp(exponents, out=exponents)

        return block

    def from_block(self, block: Array) -> Array:
        """A kernel's block as ordinary numbers of this arithmetic. `dot` takes either."""
        return block

    def factor(self, matrix: Array) -> Solver:
        """A function that solves matrix @ x = b."""
        from scipy.linalg.lapack import dgetrf, dgetrs

        lu, pivots, info = dgetrf(matrix)
        if info:
            raise SingularError

        def solve(right: Array) -> Array:
            first = dgetrs(lu, pivots, right)[0]
            # One round of refinement repairs what badly scaled columns cost.
            return first + dgetrs(lu, pivots, right - matrix @ first)[0]

        return solve

    def extend_basis(self, rows: Array, have: Array) -> Indices:
        """Which of `rows` to add to the rows in `have` so that together they span both."""
        from scipy.linalg import null_space, qr

        size = np.abs(np.vstack([rows, have])).max(axis=0)
        size[size == 0] = 1
        rest = rows / size
        if len(have):
            rest = rest @ null_space(np.linalg.qr(have / size, mode="r"), rcond=tolerances.RANK_CUT)
        if rest.size == 0:
            return np.arange(0)
        triangle, order = qr(rest.T, mode="r", pivoting=True, check_finite=False)
        rank = np.count_nonzero(np.abs(triangle.diagonal()) > tolerances.RANK_CUT)
        return order[:rank].astype(np.intp)


_converted: WeakKeyDictionary[Points, Array] = WeakKeyDictionary()


@dataclass(frozen=True)
class Rationals(Arithmetic):
    """Exact fractions, on FLINT."""

    name: str = "rational"
    eps: float = 0.0

    def number(self, value: Any) -> Any:
        if isinstance(value, fmpq):
            return value
        if isinstance(value, float):
            return fmpq(*meant_ratio(float(value)))
        return fmpq(int(value.numerator), int(value.denominator))

    def array(self, values: Any) -> Array:
        if isinstance(values, Points):
            if values not in _converted:
                _converted[values] = self.array(
                    values.floats if values.typed is None else values.typed
                )
                _converted[values].flags.writeable = False
            return _converted[values]
        values = np.asarray(values)
        limits.EXACT_CELLS.check(values.size)
        if values.dtype.kind in "fbiu" and values.size > 64:
            distinct, position = np.unique(values, return_inverse=True)
            return _each(self.number, distinct)[position].reshape(values.shape)
        return _each(self.number, values)

    def zeros(self, *shape: int) -> Array:
        return np.full(shape, fmpq(0), dtype=object)

    def export(self, value: Any) -> Any:
        return Fraction(int(value.numerator), int(value.denominator))

    def exceeds(self, values: Any, noise: Any) -> Any:
        return floats(values) > noise if np.count_nonzero(noise) else values > 0

    def dot(self, left: Array, right: Array) -> Array:
        shape = left.shape[:-1] + right.shape[1:]
        if left.size == 0 or right.size == 0:
            return self.zeros(*shape)
        product = _unpack(_pack(np.atleast_2d(left)) * _pack(right), shape)
        spend((left.size + right.size) * (1 + _bits(product) / 1500) + 2 * product.size)
        return product

    def exponentials(self, left: Array, right: Array) -> Filler:
        raise TypeError("exp(x) is not rational")

    def factor(self, matrix: Array) -> Solver:
        limits.EXACT_UNKNOWNS.check(len(matrix))
        packed = _pack(matrix)

        def solve(right: Array) -> Array:
            try:
                solved = self._solve(packed, right)
            except ZeroDivisionError:
                raise SingularError from None
            spend(len(matrix) ** 2 * (len(matrix) / 25 + _bits(solved) / 150))
            return solved

        return solve

    def _solve(self, matrix: fmpq_mat, right: Array) -> Array:
        return _unpack(matrix.solve(_pack(right)), right.shape)

    def extend_basis(self, rows: Array, have: Array) -> Indices:
        pivots = _echelon(np.vstack([have, rows]).T)[1] - len(have)
        return pivots[pivots >= 0]

    def dependency(self, rows: Array) -> Array:
        """Weights, all 0 only if the rows are independent, whose sum of the rows is 0."""
        echelon, pivots = _echelon(rows.T)
        weights = self.zeros(len(rows))
        for spare in np.setdiff1d(np.arange(len(rows)), pivots)[:1].tolist():
            weights[pivots] = [-echelon[row, spare] for row in range(len(pivots))]
            weights[spare] = fmpq(1)
        return weights


@dataclass(frozen=True)
class HighPrecision(Rationals):
    """Fractions too, but exponentials and the solutions of linear systems are rounded.

    Most exponentials only ever go into a `dot`. They stay FLINT's binary numbers, since making
    fractions of them and clearing the denominators again would take four fifths of the time.
    """

    name: str = "high precision"
    eps: float = 2.0**-200

    @property
    def bits(self) -> int:
        return 16 - int(np.log2(self.eps))

    def export(self, value: Any) -> Any:
        return float(value)

    def rounded(self, values: Array) -> Array:
        with working_precision(self.bits):
            return _each(lambda x: _midpoint(arb(x)), values)

    def dot(self, left: Array, right: Array) -> Array:
        if not (_is_binary(left) or _is_binary(right)):
            return super().dot(left, right)
        spend(left.size + right.size)
        # With twice the bits the products are exact, so a sum can be updated without loss.
        with working_precision(2 * self.bits):
            product = _pack(np.atleast_2d(left), arb_mat) * _pack(right, arb_mat)
        return _each(_midpoint, _unpack(product, left.shape[:-1] + right.shape[1:]))

    def exponentials(self, left: Array, right: Array) -> Filler:
        # The terms of an exponent may cancel, so they get more bits in proportion to their size.
        bits = self.bits + 32 + _whole_bits(left) + _whole_bits(right)
        with working_precision(bits):
            left, right = _each(arb, left), _each(arb, right)
        # Below the cut-off the result is far under eps, and as a fraction it would be huge.
        cut_off, zero = arb(-self.bits), arb(0)

        def block(rows: Indices | slice, columns: Indices | slice) -> Array:
            these, those = left[rows], right[:, columns]
            shape = len(these), those.shape[1]
            spend(these.size + those.size + shape[0] * shape[1] * (2 + self.bits / 70))
            with working_precision(bits):
                exponents = (_pack(these, arb_mat) * _pack(those, arb_mat)).entries()
            with working_precision(self.bits):
                values = (zero if x < cut_off else x.exp() for x in exponents)
                return np.fromiter(values, dtype=object, count=len(exponents)).reshape(shape)

        return block

    def from_block(self, block: Array) -> Array:
        return _each(_midpoint, block) if _is_binary(block) else block

    def _solve(self, matrix: fmpq_mat, right: Array) -> Array:
        with working_precision(self.bits):
            solved = arb_mat(matrix).solve(arb_mat(_pack(self.array(right))), algorithm="approx")
            return _each(_midpoint, _unpack(solved, right.shape))


_precision_lock = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads take turns to set it."""
    with _precision_lock, ctx.workprec(bits):
        yield


FLOATS = Arithmetic()
RATIONALS = Rationals()
HIGH_PRECISION = HighPrecision()
HIGHEST_PRECISION = HighPrecision(eps=2.0**-800)


def floats(values: Any) -> Floats:
    return np.asarray(values, dtype=float)


def _each(function: Callable[[Any], Any], values: Array) -> Array:
    return np.frompyfunc(function, 1, 1)(values)


def _bits(values: Array) -> int:
    """The length of the longest of a few of these fractions, which sets the work on them."""
    return max((value.height_bits() for value in values.flat[:: 1 + values.size // 8]), default=0)


def _whole_bits(values: Array) -> int:
    """How many bits the largest of these fractions has before its point."""
    return int(max(abs(values).flat, default=0)).bit_length()


def _is_binary(values: Array) -> bool:
    return values.size > 0 and isinstance(values.flat[0], arb)


def _pack(values: Array, kind: Any = fmpq_mat) -> Any:
    """A FLINT matrix; a vector becomes a column."""
    columns = values.shape[1] if values.ndim == 2 else 1
    return kind(len(values), columns, values.ravel().tolist())


def _unpack(matrix: Any, shape: tuple[int, ...]) -> Array:
    return np.fromiter(matrix.entries(), dtype=object).reshape(shape)


def _echelon(matrix: Array) -> tuple[fmpq_mat, Indices]:
    """The reduced row echelon form, and the column of each row's leading 1."""
    echelon, rank = _pack(matrix).rref()
    pivots, column = [], 0
    for row in range(rank):
        while echelon[row, column] == 0:
            column += 1
        pivots.append(column)
    return echelon, np.array(pivots, dtype=np.intp)


def _midpoint(ball: arb) -> fmpq:
    return ball.mid().fmpq()
