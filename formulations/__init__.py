"""The chapter's problems in CVXPY, one per file."""
