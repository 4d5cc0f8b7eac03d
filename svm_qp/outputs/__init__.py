"""What people see: terminal, notebook, plots, documents and the command line."""
