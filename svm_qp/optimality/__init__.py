"""What it means to be optimal: the solution type, KKT conditions and uniqueness."""
