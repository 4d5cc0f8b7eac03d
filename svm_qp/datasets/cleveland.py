"""The Heart data of section 9.3. CREDITS.md in this folder gives its source and licence."""

from pathlib import Path

import numpy as np

from svm_qp.data.numbers import Array, Floats


def heart(standardize: bool = True) -> tuple[Floats, Array]:
    """297 patients with 18 columns, and whether each has heart disease: "No" or "Yes"."""
    cells = np.loadtxt(Path(__file__).with_name("heart.csv"), str, delimiter=",", skiprows=1)
    X = np.column_stack(
        [
            column[:, None] == np.unique(column) if column[0].isalpha() else column.astype(float)
            for column in cells.T[:-1]
        ]
    )
    return (X - X.mean(axis=0)) / X.std(axis=0) if standardize else X, cells[:, -1].astype("U3")
