"""The explorer in real JupyterLab, driven by a real mouse and keyboard in headless Chromium.

The window is a small laptop's, with the file browser open. Set SVM_QP_SCREENSHOTS to a folder to
keep pictures.
"""

import shutil
from itertools import combinations

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

from tests.outputs.explorer.lab import KERNEL, NOTEBOOK, PATIENCE, Lab, served_notebook  # noqa: E402

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
THREE_POINTS = '[[1, 1], [4, 4], [5, 4]], ["<b>no</b>", "yes", "yes"], snap=True'
EIGHT_POINTS = """[[0, 0], [0, 2], [2, 0], [2, 3], [4, 3], [3, 5], [5, 4], [4, 4]],
    [-1, -1, -1, 1, 1, 1, 1, -1]"""


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    with served_notebook(home) as url, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE / 4)
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(url)
        lab = Lab(page, home / "drag.ipynb")
        lab.wait_for_kernel()
        yield lab
        browser.close()
    local = ("http://127.0.0.1:", "blob:", "data:")
    assert [address for address in addresses if not address.startswith(local)] == []


@pytest.fixture
def lab(session):
    session.explore(THREE_POINTS)
    session.expect_facts({"β": "(1/3, 1/3)"})
    return session


def test_a_drag_moves_the_solution_in_the_page_and_in_python(lab):
    # Between two points a and b, β = 2(b − a)/‖b − a‖² and α = 2/‖b − a‖².
    before = lab.widget.locator(".boundary").get_attribute("d")
    lab.drag((4, 4), (3, 1))
    lab.expect_facts({"β": "(1, 0)", "β₀": "-2", "primal": "1/2", "dual": "1/2"})
    assert lab.widget.locator(".boundary").get_attribute("d") != before
    expect(lab.widget.locator("tr").nth(2).locator("td")).to_have_text(
        ["2", "+1", "on", "1/2", "1", "0"]
    )
    lab.expect_printed(
        "explorer.X.tolist(), explorer.y.tolist(), *explorer.solution.exact.beta",
        "[[1.0, 1.0], [3.0, 1.0], [5.0, 4.0]] ['<b>no</b>', 'yes', 'yes'] 1 0",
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
    lab.start(1, "edits = []\nexplorer.on_msg(lambda *_: edits.append(1))")
    lab.expect_printed("edits", "[]")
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
    lab.expect_printed("len(edits)", "2")
    margin = float(lab.widget.locator("[data-fact=M]").inner_text())
    assert margin == pytest.approx(1, abs=0.02)


def test_the_notebook_keeps_its_shortcuts_after_a_drag(lab):
    lab.drag((4, 4), (3, 1))
    # The page must not really reload, so this is the last listener to hear the key.
    lab.page.evaluate(
        """addEventListener("keydown", (event) => {
            if (event.key !== "r" || !event.ctrlKey) return;
            window.reloadAllowed = !event.defaultPrevented;
            event.preventDefault() })"""
    )
    lab.page.keyboard.press("Control+r")
    assert lab.page.evaluate("window.reloadAllowed") is True
    expect(lab.widget.locator(".point.plus")).to_have_count(2)

    unsaved = "jupyterapp.shell.currentWidget.context.model.dirty"
    assert lab.page.evaluate(unsaved)
    lab.page.keyboard.press("Control+s")
    lab.page.wait_for_function(f"!{unsaved}")
    assert "svm.explore" in lab.path.read_text("utf-8")

    expect(lab.widget.locator(".point").nth(1)).to_be_focused()
    lab.page.keyboard.press("Shift+Enter")
    lab.page.wait_for_function(f"{NOTEBOOK}.activeCellIndex === 1")
    lab.expect_facts({"β": "(1/3, 1/3)"})  # the cell has run again


def test_our_keys_reach_the_new_point_and_never_the_notebook(lab):
    press = lab.page.keyboard.press
    lab.click("plus", 1, 3)
    expect(lab.widget.locator(".point").last).to_be_focused()
    press("r")
    lab.expect_facts({"β": "(3/5, 1/5)"})
    for key in ("Delete", "Delete", "r", "ArrowDown"):  # only the first has a point to act on
        press(key)
    lab.expect_facts({"β": "(1/3, 1/3)"})
    press("Control+z")
    lab.expect_facts({"β": "(3/5, 1/5)"})

    lab.widget.locator("select[name=mode]").focus()
    press("b")  # the notebook would add a cell below
    lab.type("budget", "1")
    lab.widget.get_by_label("budget slider").press("ArrowUp")
    expect(lab.widget.locator("input[name=budget]")).not_to_have_value("1")
    lab.widget.locator("button[name=reset]").press("Enter")
    lab.expect_facts({"β": "(1/3, 1/3)"})
    assert lab.cell_types() == ["code"] * 3
    assert lab.page.evaluate(f"{NOTEBOOK}.activeCellIndex") == 0


def test_a_switch_to_the_budget_keeps_the_boundary_and_shows_that_problem(session):
    # Notebook 2. With β₀ = −20/13, this β gives points 2, 4, 5 and 8 the slacks 4/26, 25/26,
    # 11/26 and 50/26, which add up to 45/13.
    session.explore(f"{EIGHT_POINTS}, cost=0.1")
    for mode, value in (("budget", "45/13"), ("cost", "0.1")):
        session.choose(mode=mode)
        session.settle()
        expect(session.widget.locator(f"input[name={mode}]")).to_have_value(value)
        session.expect_facts({"β": "(7/26, 9/26)", "cost": "1/10", "budget": "45/13"})


def test_a_budget_shows_the_values_of_the_worked_solution(session):
    # For the points ±1 on a line, β = 1 − B/2 and the cost is β/2. At B = 1, ½β² = 1/8.
    session.explore("[[-1, 0], [1, 0]], [-1, 1], cost='1/4'")
    session.expect_facts({"primal": "3/8", "dual": "3/8"})
    session.choose(mode="budget")
    session.expect_facts({"primal": "1/8", "dual": "1/8", "budget": "1"})
    session.type("budget", "1/2")
    session.expect_facts({"primal": "9/32", "dual": "9/32"})
    session.expect_printed(
        r"r'= \frac{9}{32}' in explorer.solution.worked()._repr_markdown_()", "True"
    )
    session.choose(mode="cost")
    expect(session.widget.locator("input[name=cost]")).to_have_value("0.375")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("eight", f"{EIGHT_POINTS}, cost=0.1"),
        ("rings", "*svm.datasets.rings(n=16), cost=10, kernel=svm.Radial(0.5)"),
        ("crowd", "*svm.datasets.overlapping(20, 1), cost=0.003, kernel=svm.Radial(0.5)"),
    ],
)
def test_a_small_screen_shows_every_column_and_no_label_on_another(session, name, arguments):
    session.explore(arguments)
    session.photograph(name)
    expect(session.page.locator("#filebrowser")).to_be_visible()
    for part in (session.widget.locator("svg"), session.widget.locator("th", has_text="μξ")):
        expect(part).to_be_in_viewport(ratio=0.99)
    (picture,), (table,) = session.boxes("svg"), session.boxes("table")
    assert table["left"] >= picture["right"]

    labels = session.boxes(".point text")
    assert len(labels) > len(session.boxes(".point"))
    for a, b in combinations(labels + session.boxes(".marker"), 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        up = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert a not in labels or min(across, up) <= 0


def test_small_data_snap_to_a_finer_grid_and_each_gesture_can_be_undone(session):
    points = "[[0.011, 0.012], [0.038, 0.041], [0.052, 0.039]]"
    snapped = "[[0.01, 0.01], [0.04, 0.04], [0.05, 0.04]]"
    session.explore(f"{points}, [0, 1, 1]")
    undo = session.widget.locator("button[name=undo]")
    expect(undo).to_be_disabled()
    session.widget.get_by_label("snap to steps of 0.01").check()
    session.expect_printed("explorer.X.tolist()", snapped)
    session.drag((0.04, 0.04), (0.03, 0.01))
    session.expect_facts({"β": "(100, 0)"})
    session.photograph("small")
    session.widget.locator("button[name=clear]").click()
    undo.click()
    undo.click()
    session.expect_printed("explorer.X.tolist()", snapped)
    undo.click()
    session.expect_printed("explorer.X.tolist()", points)


def test_a_cell_run_after_a_drag_sees_it_though_the_kernel_was_busy(lab):
    lab.start(1, "import os, time\nwhile not os.path.exists('go'): time.sleep(0.02)")
    try:
        lab.page.wait_for_function(f"{KERNEL}.status === 'busy'")
        lab.drag((4, 4), (3, 1), wait=False)
        expect(lab.widget).to_have_attribute("aria-busy", "true")
        lab.start(2, "seen = explorer.X.tolist()")
        lab.page.wait_for_function(f"{NOTEBOOK}.widgets[2].model.executionState === 'running'")
    finally:
        lab.path.with_name("go").touch()
    lab.wait_for_kernel()
    lab.expect_printed("seen", "[[1.0, 1.0], [3.0, 1.0], [5.0, 4.0]]")


def test_without_its_kernel_it_says_so_and_offers_code_that_brings_it_back(session):
    labels = ["it's \\ well", "ill", "ill"]
    session.explore(
        f"""[["1/3", 1], [4, 4], [5, 4]], {labels}, positive="ill", budget="1/3", snap=True,
        kernel=svm.Polynomial(3, "1/7", 2), colours={{"ill": "navy"}}"""
    )
    session.drag((4, 4), (3, 1))
    facts = session.widget.locator("dl").text_content()
    context = "jupyterapp.shell.currentWidget.sessionContext"
    session.page.evaluate(f"{context}.restartKernel().then(() => null)")
    expect(session.widget.get_by_role("alert")).to_contain_text("Disconnected")
    expect(session.widget).not_to_contain_text("conditions hold")
    expect(session.widget.locator(".boundary, .ring, table")).to_have_count(0)
    session.photograph("disconnected")

    session.wait_for_kernel()
    session.open(session.widget.locator("textarea").input_value())
    expect(session.widget.locator("dl")).to_have_text(facts)
    session.expect_printed(
        "explorer.solution.data.points.fractions()[0, 0], explorer.y.tolist()", f"1/3 {labels}"
    )
    session.expect_printed('explorer.setting["colours"]["plus"]', "#000080")
    session.page.evaluate(f"{context}.shutdown()")
    expect(session.widget.get_by_role("alert")).to_contain_text("Disconnected")
    session.page.evaluate(f"{context}.changeKernel({{ name: 'python3' }}).then(() => null)")
    session.wait_for_kernel()


def test_classes_get_the_colours_that_they_are_named_for_or_given(session):
    session.explore('[[0, 0], [3, 3]], ["Blue", "Red"], colours={"Blue": "#000080"}')
    session.expect_facts({"β": "(1/3, 1/3)"})
    tone = "node => getComputedStyle(node).getPropertyValue('--tone')"
    for side, colour in ("plus", "#d62728"), ("minus", "#000080"):
        assert session.page.locator(f".svm-explorer .region.{side}").evaluate(tone) == colour
