"""A variant: the hyperplane passes through the origin.

A primal gains the constraint β₀ = 0. A dual loses Σαᵢyᵢ = 0, which came from minimising the
Lagrangian over β₀.
"""

import cvxpy as cp


def through_origin(problem: cp.Problem) -> cp.Problem:
    constraints = [each for each in problem.constraints if each.label != "balance"]
    if "beta0" in problem.var_dict:
        constraints.append((problem.var_dict["beta0"] == 0).set_label("origin"))
    return cp.Problem(problem.objective, constraints)
