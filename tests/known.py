"""The problems with known answers in tests/cases, as arguments for `svm.solve`."""

import json
from pathlib import Path

import svm_qp as svm


def load(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text("utf-8"))


TEXTBOOK, HARD, VARIANTS = load("textbook"), load("hard"), load("variants")
BINARY = [case for case in TEXTBOOK + HARD + VARIANTS if "multiclass" not in case]
BY_ID = {case["id"]: case for case in TEXTBOOK + HARD + VARIANTS}


def case_id(case):
    return case["id"]


def kernel_of(case):
    settings = dict(case["kernel"])
    kinds = {"linear": svm.Linear, "poly": svm.Polynomial, "rbf": svm.Radial}
    return kinds[settings.pop("name")](**settings)


def options_of(case):
    return {
        "cost": case["C"],
        "kernel": kernel_of(case),
        "intercept": case.get("intercept", True),
        "weights": case.get("sample_weight"),
        "squared_slack": case.get("loss") == "squared",
    }


def solve_case(case, **changes):
    return svm.solve(case["X"], case["y"], **options_of(case) | changes)
