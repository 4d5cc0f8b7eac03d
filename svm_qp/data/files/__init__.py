"""Reading data from files: bytes to rows, rows to columns, columns to X and y."""
