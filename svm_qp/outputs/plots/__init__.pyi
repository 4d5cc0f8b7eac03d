from .data import plot_data as plot_data
from .data import plot_overlap as plot_overlap
from .solution import plot_solution as plot_solution
