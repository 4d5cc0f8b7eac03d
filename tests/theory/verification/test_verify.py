import os
import pickle
import sys
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.svm import SVC

import formulations.hard_margin_dual
import formulations.max_margin
import svm_qp as svm
from svm_qp.data import tolerances
from svm_qp.outputs.cli import main
from svm_qp.solving.literal.catalogue import CLASSIFIERS
from svm_qp.solving.literal.forms.base import SvmForm
from svm_qp.theory.verification import identities, plan
from svm_qp.theory.verification import verify as entry
from svm_qp.theory.verification.checks import Outcome
from svm_qp.theory.verification.reference import Reference
from tests.counting import calls_to
from tests.known import BINARY, case_id, options_of
from tests.random_problems import awkward_options, awkward_points, seeds

# At cost 1/5: α = (1/25, 1/5, 1/5, 1/25, 0), β = 2/5 and β₀ = −1/5.
LINE = [-2, 0, 1, 3, 9], [-1, -1, 1, 1, 1]
SOFT = {"cost": "1/5"}


def with_outcome(report, outcome):
    return {identity for identity, found in report.outcomes.items() if found is outcome}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", BINARY, ids=case_id)
def test_every_known_case(case, capfd):
    if case["expect"].get("separable") is False:
        with pytest.raises(svm.NotSeparableError) as caught:
            svm.verify(case["X"], case["y"], **options_of(case))
        report = caught.value.verification
        assert not report.passed
        assert {"M = 0", "the hulls meet"} <= with_outcome(report, Outcome.HOLDS)
        assert repr(report).startswith("No solution")
    else:
        report = svm.verify(case["X"], case["y"], **options_of(case))
        assert repr(report).startswith("Passed: all")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"intercept": False, "kernel": svm.Polynomial(2)},
        {"budget": 1.8},
        {"budget": 2, "weights": [1, 2, 1, 3, 0]},
        {"budget": 1, "kernel": svm.Radial(0.5), "intercept": False},
        {"cost": 0.2, "intercept": False},
        {"cost": 0.2, "weights": [1, 0, 1, 3, 2]},
        {"cost": 0.2, "squared_slack": True},
        {"cost": 0.2, "squared_slack": True, "weights": [1, 0, 1, 3, 2], "kernel": svm.Radial(1)},
    ],
    ids=str,
)
def test_on_easy_data_a_solver_confirms_every_identity(options):
    report = svm.verify(*LINE, **options)
    assert report.passed
    assert not [check for check in report.solver_faults if check.solver == "CLARABEL"]
    confirmed = {check.identity for check in report.checks if check.solver == "CLARABEL"}
    assert confirmed == set(report.outcomes)


def test_it_covers_the_chapter():
    hard, soft = svm.verify(*LINE), svm.verify(*LINE, **SOFT)
    assert len({run.formulation for run in hard.runs + soft.runs}) == 9
    variants = {"stationarity: α = 2Cξ", "feasibility: β₀ = 0"}
    assert hard.outcomes.keys() | soft.outcomes.keys() == set(identities.ORDER) - variants
    assert pickle.loads(pickle.dumps(soft))._repr_markdown_().startswith("**Passed")


@pytest.mark.parametrize("seed", seeds(12))
def test_no_true_identity_is_called_false_on_awkward_data(seed):
    rng = np.random.default_rng(seed)
    X, y = awkward_points(rng)
    options = awkward_options(rng, len(y)) | ({} if seed % 6 else {"kernel": svm.Radial(0.5)})
    try:
        report = svm.verify(X, y, **options)
    except svm.NoSolutionError as error:
        with pytest.raises(type(error)):
            svm.solve(X, y, **options)
    else:
        assert repr(report).startswith("Passed")


def real_data(name):
    if name == "heart":
        return svm.datasets.heart()
    X, y = load_breast_cancer(return_X_y=True)
    return (X if name == "raw cancer" else (X - X.mean(axis=0)) / X.std(axis=0)), y


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", ["heart", "cancer", "raw cancer"])
def test_real_data(name, kernel, monkeypatch):
    if "SVM_QP_SEEDS" not in os.environ:  # the large solves take seconds, so keep only the main one
        monkeypatch.setattr(tolerances, "QUICK_SOLVER_WORK", dict.fromkeys(plan.SOLVERS, 10_000))
    X, y = real_data(name)
    gamma = 1 / (X.shape[1] * np.var(X))
    report = svm.verify(X, y, cost=1, kernel=svm.Radial(gamma) if kernel == "rbf" else None)
    assert set(report.outcomes.values()) == {Outcome.HOLDS}
    if (name, kernel) != ("raw cancer", "linear"):  # there LIBSVM does not converge
        svc = SVC(C=1, kernel=kernel, gamma=gamma, tol=1e-9).fit(X, y)
        found = report.solution.decision_function(X)
        np.testing.assert_allclose(found, svc.decision_function(X), rtol=1e-4, atol=1e-4)


def incomes_and_ages():
    """Under a cubic kernel the Gram matrix reaches 1e30, so float64 keeps no digit of f."""
    random = np.random.default_rng(0)
    X = np.c_[random.normal(50_000, 20_000, 150).round(), random.integers(20, 70, 150)]
    return X, X[:, 0] / 20_000 + X[:, 1] / 15 + random.normal(size=150) > 5.5


UNSCALED = {"cost": 1, "kernel": svm.Polynomial(3)}


@pytest.fixture
def no_solvers(monkeypatch):
    monkeypatch.setattr(plan, "SOLVERS", [])


def test_osqp_runs_out_of_iterations_at_length_only_once(monkeypatch):
    monkeypatch.setattr(tolerances, "SLOW_STALL_WORK", 0)
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 1)), random.choice([-1, 1], 60)
    runs = calls_to(monkeypatch, sys.modules[svm.verify.__module__], "run")
    assert svm.verify(X, y, cost=1e6, kernel=svm.Radial(1)).passed
    allowed = [settings["OSQP"]["max_iter"] for _, solver, settings in runs if solver == "OSQP"]
    assert allowed[0] == 20_000
    assert set(allowed[1:]) == {4_000}


def test_every_solver_agrees_on_heart():
    report = svm.verify(*svm.datasets.heart(), cost=1)
    assert report.passed
    assert report.solver_faults == ()
    assert ("budget", "OSQP") in {(run.formulation, run.solver) for run in report.runs}


@pytest.mark.usefixtures("no_solvers")
def test_badly_scaled_data_are_confirmed_in_finer_arithmetic():
    assert svm.verify(*incomes_and_ages(), **UNSCALED).passed
    assert svm.verify(*real_data("raw cancer")).passed


def test_what_nothing_confirms_does_not_pass(monkeypatch):
    monkeypatch.setattr(Reference, "finer", None)
    report = svm.verify(*incomes_and_ages(), **UNSCALED)
    assert not report.passed
    assert not report
    assert repr(report).startswith("Not confirmed")
    assert identities.DUALITY in with_outcome(report, Outcome.UNCONFIRMED)
    assert not with_outcome(report, Outcome.FALSE)


def test_the_primal_alone_does_not_confirm_that_primal_and_dual_agree(monkeypatch):
    monkeypatch.setattr(Reference, "finer", None)
    plant(monkeypatch, "soft-margin-dual", without("cap"))
    report = svm.verify(*LINE, **SOFT)
    assert report.outcomes[identities.FROM_PRIMAL] is Outcome.HOLDS
    assert report.outcomes[identities.DUALITY] is Outcome.UNCONFIRMED


@pytest.mark.usefixtures("no_solvers")
def test_data_too_large_for_any_literal_problem_are_not_confirmed(monkeypatch):
    monkeypatch.setattr(SvmForm, "width", lambda form, problem: 10**7)
    report = svm.verify(*LINE, **SOFT)
    assert repr(report).startswith("Not confirmed")
    assert report.outcomes["no duality gap"] is Outcome.HOLDS
    assert report.outcomes[identities.DUALITY] is Outcome.UNCONFIRMED


def test_nothing_is_confirmed_or_blamed_by_a_number_that_is_not_determined():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1000, 2)), random.random(1000) < 0.1
    report = svm.verify(X, y, cost=1, kernel=svm.Radial(0.001))
    assert {"margin", "beta0"} <= set(report.solution.undetermined)
    still_open = {identities.M_FORM, identities.BUDGET_FORM, identities.FROM_MULTIPLIER}
    assert still_open <= with_outcome(report, Outcome.UNCONFIRMED)
    assert report.outcomes["no duality gap"] is Outcome.HOLDS
    assert report.solver_faults == ()
    assert "the margin is not determined" in repr(report)


def test_the_command_exits_with_1_where_nothing_is_confirmed(monkeypatch, capsys):
    monkeypatch.setattr(SvmForm, "width", lambda form, problem: 10**7)
    assert main(["verify", "two-points"]) == 1
    assert capsys.readouterr().out.startswith("Not confirmed")


@pytest.mark.usefixtures("no_solvers")
@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("soft-margin", "slack"),
        ("soft-margin-dual", "cap"),
        ("kernel-dual", "balance"),
        ("max-margin-budget", "budget"),
    ],
)
def test_bad_scaling_hides_no_wrong_formulation(monkeypatch, name, label):
    plant(monkeypatch, name, without(label))
    report = svm.verify(*incomes_and_ages(), **UNSCALED)
    assert {check.formulation for check in report.checks if check.outcome != "holds"} == {name}
    assert repr(report).startswith("Failed")


def plant(monkeypatch, name, spoil):
    """Let the formulation of this name come out wrong."""
    form = CLASSIFIERS[name]
    right = form.with_intercept
    monkeypatch.setitem(vars(form), "with_intercept", lambda *given: spoil(right(*given)))


def without(label):
    return lambda p: cp.Problem(p.objective, [c for c in p.constraints if c.label != label])


def adding(term):
    return lambda p: cp.Problem(
        type(p.objective)(p.objective.expr + term(p.var_dict)), p.constraints
    )


def requiring(condition):
    return lambda p: cp.Problem(p.objective, [*p.constraints, condition(p.var_dict)])


@pytest.mark.parametrize(
    ("name", "options", "spoil", "identity"),
    [
        ("soft-margin-dual", SOFT, without("cap"), identities.DUALITY),
        ("soft-margin-dual", SOFT, without("balance"), identities.DUALITY),
        ("soft-margin-dual", SOFT, without("nonnegative"), identities.DUALITY),
        ("soft-margin-dual", SOFT, adding(lambda v: 1e-3), identities.DUALITY),
        ("soft-margin", SOFT, without("slack"), identities.DUALITY),
        ("soft-margin", SOFT, adding(lambda v: v["beta0"] ** 2 / 100), identities.DUALITY),
        ("soft-margin", SOFT, requiring(lambda v: v["beta0"] >= 0), identities.FROM_PRIMAL),
        ("kernel-dual", SOFT | {"kernel": svm.Radial(1)}, without("cap"), identities.KERNEL_DUAL),
        ("budget", SOFT, without("slack"), identities.BUDGET_FORM),
        ("max-margin-budget", SOFT, without("slack"), identities.M_FORM),
        ("max-margin", {}, requiring(lambda v: v["M"] <= 0.49), identities.M_FORM),
        ("max-margin", {}, without("unit"), identities.M_FORM),
        ("nearest-hulls", {}, without("nonnegative"), identities.HULLS),
    ],
)
def test_a_wrong_formulation_is_false_and_no_solver_is_blamed(
    monkeypatch, name, options, spoil, identity
):
    plant(monkeypatch, name, spoil)
    report = svm.verify(*LINE, **options)
    assert not report.passed
    assert report.outcomes[identity] is Outcome.FALSE
    false = {check.formulation for check in report.checks if check.outcome is Outcome.FALSE}
    assert false == {name}
    assert not [check for check in report.solver_faults if check.formulation == name]
    assert repr(report).startswith("Failed")


def test_a_dual_with_the_wrong_factor_is_false(monkeypatch):
    right = formulations.hard_margin_dual.build
    monkeypatch.setattr(formulations.hard_margin_dual, "build", lambda X, y, _: right(X, y, False))
    assert identities.DUALITY in with_outcome(svm.verify(*LINE), Outcome.FALSE)


@pytest.mark.parametrize("unit", [0.9, 1.1])
def test_the_answer_is_held_to_the_m_problem_as_written(monkeypatch, unit):
    right = formulations.max_margin.as_written
    sphere = requiring(lambda v: cp.norm(v["beta"]) == unit)
    monkeypatch.setattr(formulations.max_margin, "as_written", lambda X, y: sphere(right(X, y)))
    assert with_outcome(svm.verify(*LINE), Outcome.FALSE) == {identities.AS_WRITTEN}


def nudged(field, change):
    return lambda raw: replace(raw, **{field: getattr(raw, field) + np.array(change)})


@pytest.mark.parametrize(
    ("name", "corrupt", "missed", "spared"),
    [
        ("soft-margin", nudged("value", 0.01), "primal = dual", "no duality gap"),
        ("soft-margin", nudged("beta", 0.01), "stationarity: β = Σαyx", "stationarity: Σαy = 0"),
        ("soft-margin", nudged("beta", 0.01), "β₀ from each margin vector", "β₀ from the primal"),
        ("soft-margin", nudged("beta0", 0.01), "β₀ from the primal", "β₀ from each margin vector"),
        ("soft-margin-dual", nudged("beta0", 0.01), "β₀ from the multiplier", "primal = dual"),
        (
            "soft-margin",
            nudged("alpha", [0, -0.01, 0, 0, 0]),
            "stationarity: Σαy = 0",
            "stationarity: β = Σαyx",
        ),
        (
            "soft-margin",
            nudged("alpha", [0, 0, 0, 0, -0.01]),
            "feasibility: α ≥ 0",
            "feasibility: ξ ≥ 0",
        ),
        (
            "soft-margin",
            nudged("alpha", [0, 0.01, 0, 0, 0]),
            "feasibility: μ = C − α ≥ 0",
            "feasibility: α ≥ 0",
        ),
        (
            "soft-margin",
            nudged("alpha", [0, 0, 0, 0, 0.01]),
            "slackness: α(m − 1 + ξ) = 0",
            "slackness: μξ = 0",
        ),
        (
            "soft-margin",
            nudged("slack", [0, 0, 0, 0, 0.01]),
            "slackness: μξ = 0",
            "slackness: α(m − 1 + ξ) = 0",
        ),
        (
            "soft-margin",
            nudged("slack", [0, 0, 0, 0, -0.01]),
            "feasibility: ξ ≥ 0",
            "feasibility: m ≥ 1 − ξ",
        ),
        (
            "soft-margin",
            nudged("slack", [0, -0.01, 0, 0, 0]),
            "feasibility: m ≥ 1 − ξ",
            "feasibility: ξ ≥ 0",
        ),
        ("budget", nudged("cost", 1), "budget form = penalty form", "β₀ from the primal"),
        (
            "budget",
            nudged("slack", [0, 0.01, 0, 0, 0]),
            "slackness: Σξ = budget",
            "feasibility: ξ ≥ 0",
        ),
        ("max-margin-budget", nudged("value", 0.01), "M form = min ‖β‖² form", "no duality gap"),
        ("kernel-dual", nudged("value", 0.01), "kernel dual = plain dual", "no duality gap"),
    ],
)
def test_corrupt_output_misses_the_right_check_and_fails_nothing(
    monkeypatch, name, corrupt, missed, spared
):
    read = CLASSIFIERS[name].read
    monkeypatch.setattr(plan, "SOLVERS", ["CLARABEL"])
    monkeypatch.setitem(vars(CLASSIFIERS[name]), "read", lambda *given: corrupt(read(*given)))
    report = svm.verify(*LINE, **SOFT)
    assert report.passed
    assert {check.formulation for check in report.solver_faults} == {name}
    faults = {check.identity for check in report.solver_faults}
    assert missed in faults
    assert spared not in faults
    assert f"CLARABEL on {name} is inaccurate" in repr(report)


def test_a_solver_that_fails_is_shown_as_that(monkeypatch):
    run = entry.run
    monkeypatch.setattr(
        entry, "run", lambda p, solver, s: cp.INFEASIBLE if solver == "OSQP" else run(p, solver, s)
    )
    report = svm.verify(*LINE)
    assert report.passed
    assert {c.outcome for c in report.checks if c.solver == "OSQP"} == {Outcome.FAILED}
    assert "kernel-dual, nearest-hulls ended as infeasible" in repr(report)
    assert "OSQP on hard-margin ended as infeasible" in repr(report.residuals())


def test_what_is_too_large_is_left_out_with_the_reason(monkeypatch):
    monkeypatch.setitem(tolerances.QUICK_SOLVER_WORK, "OSQP", 1000)
    report = svm.verify(*svm.datasets.overlapping(n=2100), cost=0.01)
    assert "OSQP on soft-margin, soft-margin-dual, budget: too slow" in repr(report)
    assert not report.passed
    assert with_outcome(report, Outcome.UNCONFIRMED) == {identities.KERNEL_DUAL}
    assert "kernel-dual: the literal problem is past the limit" in repr(report)


def test_an_absent_solver_is_left_out(monkeypatch):
    monkeypatch.setattr(plan, "is_installed", lambda solver: solver != "ECOS")
    report = svm.verify(*LINE)
    assert report.left_out == ("ECOS: it is not installed.",)
    assert {run.solver for run in report.runs} == {"CLARABEL", "OSQP"}


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"C": 1}, svm.InputError),
        ({"solver": "OSQP"}, svm.InputError),
        ({"tolerance": 0}, svm.InputError),
        ({"budget": 4}, svm.BudgetError),
    ],
)
def test_bad_input(options, error):
    with pytest.raises(error):
        svm.verify(*LINE, **options)
