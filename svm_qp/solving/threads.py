"""How many threads BLAS gets."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

_WIDE = 1000


def suitable_threads(shape: tuple[int, ...]) -> AbstractContextManager[Any]:
    """One, unless data of this shape have both many rows and many columns.

    NumPy and SciPy each bring their own BLAS, and we alternate between them on small matrices.
    With several threads each, one pool's idle threads keep the other's from running.
    """
    if shape[0] <= 30 or min(shape) >= _WIDE:
        return nullcontext()
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (the controller sees only libraries that are loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
