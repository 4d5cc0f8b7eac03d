"""The chapter's problems in CVXPY, one per file.

Each file's `build` returns a plain `cp.Problem`. X has one point a row, y is a flat array of ±1
and f(x) = β₀ + βᵀx. Variables have names (`problem.var_dict`) and constraints have labels.
Nothing here validates, scales or solves: `svm_qp.formulate` is the checked way in.
"""
