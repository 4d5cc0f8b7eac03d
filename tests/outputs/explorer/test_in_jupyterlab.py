"""The explorer in real JupyterLab, on loopback, driven by a real mouse in headless Chromium.

Set SVM_QP_SCREENSHOTS to a folder to keep pictures of both themes.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
CELLS = [
    """\
import svm_qp as svm

explorer = svm.explore([[1, 1], [4, 4], [5, 4]], ["<b>no</b>", "yes", "yes"], snap=True)
edits = []
explorer.on_msg(lambda *_: edits.append(1))
explorer""",
    "print(explorer.X.tolist(), explorer.y.tolist(), *explorer.solution.exact.beta)",
    "edits.clear()\nprint('cleared')",
    "print('edits:', len(edits))",
]
PATIENCE = 120_000  # milliseconds, for a busy CI machine


@pytest.fixture(scope="module")
def lab_url(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, home / "drag.ipynb")
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    token = secrets.token_hex()
    environment = os.environ | {name: str(home / name) for name in places}
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"),
        # These three would each reach for the internet.
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            command, cwd=home, env=environment | {"JUPYTER_TOKEN": token}, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (found := list((home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*-open.html"))):
            assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.2)
        info = json.loads(next(found[0].parent.glob("jpserver-*.json")).read_text())
        yield f"{info['url']}lab/tree/drag.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(60)


class Lab:
    def __init__(self, page):
        self.page, self.widget = page, page.locator(".svm-explorer")

    def command(self, name, **arguments):
        script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
        self.page.evaluate(script, [name, arguments])

    def run(self, cell):
        self.page.evaluate(
            "i => { jupyterapp.shell.currentWidget.content.activeCellIndex = i }", cell
        )
        self.command("notebook:run-cell")
        return self.page.locator(".jp-CodeCell").nth(cell).locator(".jp-OutputArea")

    def on_screen(self, x, y):
        """Found from the axes' own labels, as a student would."""
        self.widget.locator("svg").scroll_into_view_if_needed()
        across = self.widget.locator(f".axes text[x]:text-is('{x}')").bounding_box()
        up = self.widget.locator(f".axes text[transform]:text-is('{y}')").bounding_box()
        return across["x"] + across["width"] / 2, up["y"] + up["height"] / 2

    def drag(self, start, end, steps=10):
        start, end = self.on_screen(*start), self.on_screen(*end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()
        self.settle()

    def click(self, tool, x, y):
        self.widget.locator(f"button[name={tool}]").click()
        self.page.mouse.click(*self.on_screen(x, y))
        self.settle()

    def choose(self, **choices):
        for name, value in choices.items():
            self.widget.locator(f"select[name={name}]").select_option(value)

    def type(self, name, text):
        self.widget.locator(f"input[name={name}]").click(click_count=3)
        self.page.keyboard.type(text)

    def settle(self):
        expect(self.widget).to_have_attribute("aria-busy", "false")

    def expect_facts(self, facts):
        for name, value in facts.items():
            expect(self.widget.locator(f"[data-fact='{name}']")).to_have_text(value)

    def photograph(self, name):
        if folder := os.environ.get("SVM_QP_SCREENSHOTS"):
            self.settle()
            self.widget.screenshot(path=Path(folder) / f"{name}.png")


@pytest.fixture(scope="module")
def session(lab_url):
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1400, "height": 1300})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE / 4)
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(lab_url)
        page.wait_for_function(
            """window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status
                === 'idle' && !document.querySelector('#jupyterlab-splash')"""
        )
        lab = Lab(page)
        lab.run(0)
        lab.widget.wait_for()
        yield lab
        browser.close()
    local = ("http://127.0.0.1:", "blob:", "data:")
    assert [address for address in addresses if not address.startswith(local)] == []


@pytest.fixture
def lab(session):
    session.widget.locator("button[name=reset]").click()
    session.expect_facts({"β": "(1/3, 1/3)"})
    return session


def test_a_drag_moves_the_solution_in_the_page_and_in_python(lab):
    # Between two points a and b, β = 2(b − a)/‖b − a‖² and α = 2/‖b − a‖².
    before = lab.widget.locator(".boundary").get_attribute("d")
    lab.drag((4, 4), (3, 1))
    lab.expect_facts({"β": "(1, 0)", "β₀": "-2", "primal": "0.5", "dual": "0.5"})
    assert lab.widget.locator(".boundary").get_attribute("d") != before
    expect(lab.widget.locator("tr").nth(2).locator("td")).to_have_text(
        ["2", "+1", "on", "1/2", "1", "0"]
    )
    expect(lab.run(1)).to_contain_text(
        "[[1.0, 1.0], [3.0, 1.0], [5.0, 4.0]] ['<b>no</b>', 'yes', 'yes'] 1 0"
    )


def test_points_are_added_relabelled_and_deleted(lab):
    expect(lab.widget.locator("button[name=minus]")).to_contain_text("<b>no</b>")
    lab.click("plus", 1, 3)
    lab.expect_facts({"β": "(0, 1)"})
    lab.click("relabel", 1, 3)
    lab.expect_facts({"β": "(3/5, 1/5)"})
    lab.click("delete", 1, 3)
    lab.expect_facts({"β": "(1/3, 1/3)"})
    lab.widget.locator(".point").first.focus()
    lab.page.keyboard.press("ArrowUp")
    lab.expect_facts({"β": "(6/13, 4/13)"})


def test_inseparable_points_show_their_hulls_until_a_control_allows_them(lab):
    lab.click("minus", 5, 5)
    lab.click("plus", 2, 3)
    expect(lab.widget.locator(".hull")).to_have_count(2)
    expect(lab.widget.locator(".common")).to_be_visible()
    lab.photograph("hulls")
    lab.choose(mode="cost")
    lab.type("cost", "1/3")
    lab.expect_facts({"cost": "1/3"})
    lab.choose(mode="budget")
    lab.type("budget", "99")
    expect(lab.widget.locator(".unsolved")).to_contain_text("budget")
    lab.choose(mode="hard", kernel="radial")
    expect(lab.widget.locator(".boundary")).to_be_visible()


def test_both_themes_keep_the_boundary_apart_from_the_page(lab):
    lab.click("minus", 3, 2)
    lab.click("plus", 2, 3)
    lab.click("minus", 3, 4)
    lab.choose(mode="cost", kernel="polynomial")
    brightness = """([selector, property]) => {
        const colour = getComputedStyle(document.querySelector(selector))[property];
        return Number(colour.match(/[\\d.]+/)[0]) }"""
    for theme in ("Dark", "Light"):
        lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(lab.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {theme}"
        )
        expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)
        lab.settle()
        ink = lab.page.evaluate(brightness, [".svm-explorer .boundary", "stroke"])
        paper = lab.page.evaluate(brightness, [".svm-explorer", "backgroundColor"])
        assert (ink - paper if theme == "Dark" else paper - ink) > 180
        lab.photograph(theme.lower())


def test_a_fast_drag_skips_stale_positions_but_never_the_last(lab):
    lab.widget.locator("input[name=snap]").uncheck()
    lab.settle()
    expect(lab.run(2)).to_contain_text("cleared")
    # Dispatched in one go, all hundred moves happen while the first edit is still unanswered.
    start, end = lab.on_screen(4, 4), lab.on_screen(3, 1)
    lab.page.mouse.move(*start)
    lab.page.mouse.down()
    lab.widget.locator("svg").evaluate(
        """(svg, [[x0, y0], [x1, y1]]) => { for (let t = 1; t <= 100; t++) svg.dispatchEvent(
            new PointerEvent("pointermove", {
                clientX: x0 + ((x1 - x0) * t) / 100, clientY: y0 + ((y1 - y0) * t) / 100 })) }""",
        [start, end],
    )
    lab.page.mouse.up()
    lab.settle()
    expect(lab.run(3)).to_have_text("edits: 2")
    margin = float(lab.widget.locator("[data-fact=M]").inner_text())
    assert margin == pytest.approx(1, abs=0.02)
