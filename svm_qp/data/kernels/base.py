"""What every kernel can do and can say about itself."""

from typing import TYPE_CHECKING, ClassVar, cast

import numpy as np

from svm_qp.data import limits
from svm_qp.data.arguments import Observations
from svm_qp.data.arithmetic import FLOATS, RATIONALS, Arithmetic, Filler
from svm_qp.data.errors import InputError
from svm_qp.data.numbers import Array, Floats
from svm_qp.data.parallel import map_blocks
from svm_qp.data.points import Points, as_points

if TYPE_CHECKING:
    from svm_qp.data.kernels.polynomial import Polynomial


class Kernel:
    """`kernel(X, Z)` is the matrix of K(xᵢ, zⱼ), and `kernel(x, z)` for two points a number."""

    name: ClassVar[str] = "custom"
    """As in scikit-learn, on the command line, in a plan and in JSON."""
    settings: ClassVar[tuple[str, ...]] = ()
    """The keywords that set its shape."""
    is_linear: ClassVar[bool] = False
    """Whether φ(x) = x, so that β is a vector in the data's own space."""
    is_strictly_definite: ClassVar[bool] = False
    """Whether distinct points have independent φ(x). Then α is unique, any labels can be
    separated, and the feature space is infinite."""
    is_transcendental: ClassVar[bool] = False
    """Whether K is never a fraction, but can be computed to any number of digits."""
    is_built_in: ClassVar[bool] = True
    """False for a user's function, which may be slow and has no formula."""

    @property
    def needs_training_rows(self) -> bool:
        """Whether γ is still "scale"."""
        return isinstance(getattr(self, "gamma", None), str)

    def with_known_gamma(self) -> "Kernel":
        """The kernel itself, or an error if γ is still "scale"."""
        if self.needs_training_rows:
            raise InputError(
                'γ = "scale" depends on the training rows. Give a number, or use the kernel of a '
                "fit: fit.kernel."
            )
        return self

    def matrix(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Array:
        """K(xᵢ, zⱼ) for rows that are already in the given arithmetic."""
        raise NotImplementedError

    def between(self, X: Array, Z: Array, numbers: Arithmetic = FLOATS) -> Filler:
        """(rows, columns) ↦ that part of K(X, Z), with the work on each point done once."""
        return lambda rows, columns: self.matrix(X[rows], Z[columns], numbers)

    def diagonal(self, X: Floats) -> Floats:
        """K(x, x) for each row."""
        fill = self.between(X, X)
        parts = (slice(start, start + 16) for start in range(0, len(X), 16))
        return np.concatenate([fill(part, part).diagonal() for part in parts])

    def in_single_precision(self, X: Floats) -> Filler | None:
        """`between(X, X)` in float32, where that is much faster and good enough for a guess."""
        return None

    def fast_sum(self, X: Floats, Z: Floats, weights: Floats) -> Floats | None:
        """`combine` in floats without the matrix K(X, Z), where there is a way."""
        return None

    def combine(self, X: Array, Z: Array, weights: Array, numbers: Arithmetic = FLOATS) -> Array:
        """Σⱼ weightⱼ·K(xᵢ, zⱼ) for each row of X, in blocks that fit the processor's cache."""
        if len(X) == 0 or len(Z) == 0:
            return numbers.zeros(len(X))
        if numbers.is_float and (total := self.fast_sum(X, Z, weights)) is not None:
            return total
        fill, shape = self.between(X, Z, numbers), (len(X), len(Z))

        def block(part: slice) -> Array:
            return numbers.dot(fill(part, slice(None)), weights)

        threaded = numbers.is_float and self.is_built_in
        return np.concatenate(map_blocks(block, shape, X.shape[1], "Evaluating f", threaded))

    def gram_times(self, X: Array, weights: Array, numbers: Arithmetic = FLOATS) -> Array:
        """K(X, X) @ weights. Rows of weight 0 need no column."""
        (used,) = weights.nonzero()
        return self.combine(X, X[used], weights[used], numbers)

    def features(self, X: Array, numbers: Arithmetic) -> tuple[Array, Array] | None:
        """(Φ, c) with K(xᵢ, xⱼ) = Σₖ cₖΦᵢₖΦⱼₖ, where that is far smaller than the Gram matrix."""
        return None

    def as_polynomial(self) -> "Polynomial | None":
        """The same kernel as (coef0 + γ·xᵀz)^degree, if it is one."""
        return None

    def tex(self, with_sigma: bool = False) -> str | None:
        """K(x, z) with its numbers filled in, if it has a formula. A width may be given as σ."""
        return None

    def sizes(self, X: Floats) -> Floats:
        """Numbers sᵢ such that rounding moves K(xᵢ, xⱼ) by about eps·sᵢ·sⱼ."""
        raise NotImplementedError

    def is_rational(self, points: Points) -> bool:
        """Whether the Gram matrix of these points consists of fractions."""
        return True

    def check(self, points: Points) -> None:
        """Refuse points on which this kernel cannot be used."""
        limits.KERNEL_ROWS.check(len(points))

    def gram(self, X: Observations, exact: bool = False) -> Array:
        """The Gram matrix of the rows of X, as Fractions if `exact`.

        >>> import svm_qp as svm
        >>> svm.Linear().gram([[1, 0], [1, 2]]).tolist()
        [[1.0, 1.0], [1.0, 5.0]]
        """
        points = as_points(X)
        if not exact:
            return self._table(points, points)
        if not self.is_rational(points):
            raise InputError(f"The {self} gives no fractions. Leave out exact=True.")
        limits.EXACT_CELLS.check(len(points) ** 2)
        rows = RATIONALS.array(points)
        return RATIONALS.export_all(self.with_known_gamma().matrix(rows, rows, RATIONALS))

    def __call__(self, X: Observations, Z: Observations) -> Floats | float:
        x, z = cast(Array, X), cast(Array, Z)  # NumPy takes nested lists too
        if np.ndim(x) < 2 and np.ndim(z) < 2:
            return float(self._table([np.ravel(x)], [np.ravel(z)])[0, 0])
        return self._table(X, Z)

    def _table(self, X: Observations | Points, Z: Observations | Points) -> Floats:
        left, right = as_points(X), as_points(Z, "Z")
        if left.shape[1] != right.shape[1]:
            raise InputError(f"X has {left.shape[1]} columns but Z has {right.shape[1]}.")
        limits.KERNEL_ROWS.check((len(left) * len(right)) ** 0.5)
        return self.with_known_gamma().matrix(left.floats, right.floats)


def squared_norms(X: Array) -> Array:
    return np.einsum("ij,ij->i", X, X)
