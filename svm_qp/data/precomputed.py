"""A kernel that is given only by its values: `kernel="precomputed"`."""

import hashlib
from functools import cached_property

import numpy as np

from svm_qp.data import limits, tolerances
from svm_qp.data.arithmetic import FLOATS, RATIONALS, Arithmetic, Filler, floats
from svm_qp.data.errors import InputError, KernelError
from svm_qp.data.kernels import Kernel
from svm_qp.data.numbers import Array, Floats, Indices
from svm_qp.data.points import Points
from svm_qp.data.semidefinite import rank_and_witness, require_semidefinite


class Precomputed(Kernel):
    """Each point is its own row of kernel values (K(x, x₁), …, K(x, xₙ)), as in scikit-learn.

    So K(x, xⱼ) is entry j of x, and j is found by looking xⱼ up among the rows of the Gram matrix.
    Equal rows have equal φ(x), so either will do. Any subset of the rows is again a training set.
    """

    name = "precomputed"
    is_built_in = False

    def __init__(self, gram: Points) -> None:
        rows, columns = gram.shape
        if rows != columns:
            raise InputError(
                f"A precomputed kernel needs the square Gram matrix of the training rows, but X is "
                f"{rows:,} × {columns:,}. Give K(xᵢ, xⱼ) in row i and column j."
            )
        limits.PRECOMPUTED_ROWS.check(rows)
        try:
            require_semidefinite(gram.floats)
        except KernelError as error:
            remedy = "Compute the matrix in float64, and do not round it."
            raise KernelError(f"{error} {remedy}", witness=error.witness) from None
        self._gram = gram
        self._row_numbers = {_key(row): j for j, row in enumerate(gram.floats)}

    def matrix(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Array:
        return self._as_meant(X[:, self._columns(Z)], numbers)

    def between(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Filler:
        wanted = self._columns(Z)
        return lambda rows, columns: self._as_meant(X[rows][:, wanted[columns]], numbers)

    def sizes(self, X: Floats) -> Floats:
        """The largest |K(x, xⱼ)|/√K(xⱼ, xⱼ), which for a training row is √K(x, x)."""
        lengths = np.sqrt(np.abs(self._gram.floats.diagonal()))
        return (np.abs(X) / np.where(lengths, lengths, 1)).max(axis=1)

    def is_rational(self, points: Points) -> bool:
        return self._is_exactly_semidefinite

    def check(self, points: Points) -> None:
        self._columns(points.floats)

    @cached_property
    def _decimals(self) -> int | None:
        """The places after the point, if every entry is a short decimal but for rounding.

        Typed data give such a matrix: in floats, 2.3·1.5 is 3.4499999999999997.
        """
        gram, lengths = self._gram.floats, np.sqrt(np.abs(self._gram.floats.diagonal()))
        if self._gram.typed is not None:
            return None
        whole_digits = len(str(int(gram.diagonal().max())))
        for places in range(tolerances.GRAM_DECIMAL_DIGITS - whole_digits + 1):
            if all(
                _is_near_decimal(row, places, length * lengths).all()
                for row, length in zip(gram, lengths, strict=True)
            ):
                return places
        return None

    def _as_meant(self, values: Array, numbers: Arithmetic) -> Array:
        """In an arithmetic finer than floats, those decimals replace their rounded values."""
        if numbers.is_float or self._decimals is None:
            return values
        given = floats(values)
        decimals = np.round(given, self._decimals)
        noisy = _is_near_decimal(given, self._decimals, self._gram.floats.diagonal().max())
        noisy &= given != decimals
        meant = values.copy()
        if noisy.any():
            meant[noisy] = numbers.array(Points(decimals[noisy][:, None]))[:, 0]
        return meant

    @cached_property
    def _is_exactly_semidefinite(self) -> bool:
        """A rounded matrix of low rank is slightly indefinite, so it has no exact optimum."""
        gram = self._gram
        if gram.floats.size > tolerances.QUICKLY_EXACT_CELLS:
            is_whole = gram.typed is None and not (gram.floats % 1).any()
            return self._decimals is not None or (is_whole and gram.floats.max() < 2**53)
        given = gram.fractions()
        exact = RATIONALS.export_all(self._as_meant(RATIONALS.array(gram), RATIONALS))
        distinct = len({tuple(row) for row in given})
        if distinct != len(self._row_numbers) or (exact != exact.T).any():
            return False
        return rank_and_witness(exact)[1] is None

    def _columns(self, Z: Array) -> Indices:
        try:
            return np.array([self._row_numbers[_key(row)] for row in floats(Z)], dtype=np.intp)
        except KeyError:
            raise InputError(
                "A precomputed kernel knows only the rows of its Gram matrix. For other training "
                'points, give their Gram matrix with kernel="precomputed".'
            ) from None

    def __str__(self) -> str:
        return "precomputed kernel"

    def __repr__(self) -> str:
        return "'precomputed'"


def _is_near_decimal(values: Floats, places: int, scale: Floats | float) -> Array:
    return np.abs(values - np.round(values, places)) <= tolerances.GRAM_ENTRY_ROUNDING * scale


def _key(row: Floats) -> bytes:
    return hashlib.blake2b((row + 0.0).tobytes()).digest()  # adding 0 turns −0.0 into 0.0
