"""The examples in the README and the manual run, and their links and limits are true."""

import doctest
import re
import shlex
from pathlib import Path

import matplotlib
import pytest

from svm_qp.data import limits
from svm_qp.outputs.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "notebooks/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"python", "pycon"} & {kind for kind, _ in blocks(page)}],
    ids=lambda page: page.name,
)
def test_python_examples_run_and_print_what_they_show(page):
    names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for kind, code in blocks(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs


def test_the_command_reference_runs():
    Path("points.csv").write_text("x1,x2,y\n0,0,-1\n2,2,-1\n2,0,1\n3,0,1\n", "utf-8")
    for line in blocks(ROOT / "docs/commands.md")[0][1].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_limit_is_stated():
    stated = re.findall(
        r"\| `([A-Z_]+)` \| ([\d,]+) \|", (ROOT / "docs/limits.md").read_text("utf-8")
    )
    enforced = {name: it for name, it in vars(limits).items() if isinstance(it, limits.Limit)}
    assert dict(stated) == {name: f"{limit.most:,}" for name, limit in enforced.items()}
