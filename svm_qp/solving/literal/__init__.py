"""The way from a validated problem to the files in `formulations`, a solver and back."""
