"""Kernels K(x, z), each able to fill a matrix in any arithmetic that can hold it."""

from svm_qp.data.kernels.base import Kernel
from svm_qp.data.kernels.choosing import KERNEL_SETTINGS, KERNELS, as_kernel, kernel_named
from svm_qp.data.kernels.custom import Custom
from svm_qp.data.kernels.gamma import SCALE
from svm_qp.data.kernels.polynomial import Linear, Polynomial
from svm_qp.data.kernels.radial import Radial

__all__ = [
    "KERNELS",
    "KERNEL_SETTINGS",
    "SCALE",
    "Custom",
    "Kernel",
    "Linear",
    "Polynomial",
    "Radial",
    "as_kernel",
    "kernel_named",
]
