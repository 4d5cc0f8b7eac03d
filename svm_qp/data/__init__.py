"""What goes in: errors, limits, numbers, data sets, kernels, conventions and files."""
