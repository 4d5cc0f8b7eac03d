"""Built-in data. Each function returns `X, y`, and none needs a network."""

from svm_qp.datasets.cleveland import heart
from svm_qp.datasets.named import NAMES, load
from svm_qp.datasets.small import (
    nonlinear,
    overlapping,
    rings,
    sensitive,
    separable,
    seven_points,
    three_classes,
    two_points,
    xor,
)

__all__ = [
    "NAMES",
    "heart",
    "load",
    "nonlinear",
    "overlapping",
    "rings",
    "sensitive",
    "separable",
    "seven_points",
    "three_classes",
    "two_points",
    "xor",
]
