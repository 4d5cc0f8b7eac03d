"""Reading back what was drawn, by its legend entry."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.quiver import Quiver

import svm_qp as svm


def draw(subject, **options):
    return svm.plot(subject, Figure().add_subplot(), **options)


def labels(ax):
    return ax.get_legend_handles_labels()[1]


def spots(ax, label):
    """The vertices of the one line whose label starts like this."""
    (line,) = (line for line in ax.lines if line.get_label().startswith(label))
    vertices = line.get_xydata()
    return vertices[~np.isnan(vertices).any(axis=1)]


def patch(ax, label):
    (found,) = (patch for patch in ax.patches if patch.get_label().startswith(label))
    return found.get_path()


def arrows(ax, which=0):
    """Tails and tips."""
    quiver = [artist for artist in ax.collections if isinstance(artist, Quiver)][which]
    return quiver.XY, quiver.XY + np.column_stack([quiver.U, quiver.V])


def distances(points, line):
    """Signed distances to the line through two points."""
    along = (line[-1] - line[0]) / np.linalg.norm(line[-1] - line[0])
    return (points - line[0]) @ [-along[1], along[0]]
