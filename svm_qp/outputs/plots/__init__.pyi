from .data import plot_data as plot_data
from .data import plot_overlap as plot_overlap
from .error_rates import plot_cross_validation as plot_cross_validation
from .error_rates import plot_roc as plot_roc
from .multiclass import plot_multiclass as plot_multiclass
from .path import plot_path as plot_path
from .solution import plot_solution as plot_solution
