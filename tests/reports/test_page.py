import csv
import html
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from made_up_results import RUN, failed, proven, sampled, sweep, write_store
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from annealbench.bench.reporting import report, report_input
from annealbench.reports.page import write_report
from annealbench.tasks.base import Task

MARKUP = '<img src=x onerror="alert(1)"></svg>'
MATHS = r"$\nonsense{$ & 5%_#"
FORMULA = "=1+1"


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    return report(write_store(tmp_path_factory.mktemp("ordinary"), sweep(samplers=5)))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    task = f"../{MARKUP}\x07"
    rows = [proven(name, i, 1 + i, task=task) for name in (MARKUP, MATHS, FORMULA) for i in (0, 1)]
    rows.append(failed("long" * 60, task=task, message=f"</td>{MARKUP}"))
    run = RUN | {"title": f"</title>{MARKUP}", "command": MARKUP}
    return report(write_store(tmp_path_factory.mktemp("awkward"), rows, run))


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a report with every other request blocked, and fails on any complaint from the page."""
    complaints, context = [], browser.new_context(offline=True)

    def opened(path, width=1280):
        def block(route):
            complaints.append(route.request.url)
            route.abort()

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.route(lambda url: url != path.as_uri(), block)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(what))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert not complaints


def column(page, index):
    cells = page.locator("#ranking .table").first.locator(f"tr:visible td:nth-child({index})")
    return [text.strip() for text in cells.all_inner_texts()]


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("kind", ["ordinary", "awkward"])
def test_nothing_is_cut_off(visit, request, kind, width):
    page = visit(request.getfixturevalue(kind), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.eval_on_selector_all(
        ".scroll", "all => all.every(box => box.scrollWidth <= box.clientWidth)"
    )
    outside = """texts => texts.filter(text => {
        const a = text.getBoundingClientRect(), b = text.ownerSVGElement.getBoundingClientRect();
        return Math.max(b.left - a.left, a.right - b.right, b.top - a.top, a.bottom - b.bottom) > 1;
    }).map(text => text.textContent)"""
    assert page.eval_on_selector_all("svg text", outside) == []


def test_names_stay_text_on_the_page(visit, awkward):
    page = visit(awkward)
    assert page.locator("img").count() == 0
    assert page.title() == f"</title>{MARKUP}"
    assert {f"{name} on qubo" for name in (MARKUP, MATHS, FORMULA)} <= set(column(page, 2))


def test_names_stay_text_in_the_files(awkward):
    folder = awkward.parent
    texts = set(ElementTree.parse(folder / "report-figures/profile.svg").getroot().itertext())
    assert {f"{name} on qubo" for name in (MARKUP, MATHS, FORMULA)} <= texts
    latex = (folder / "report-tables/ranking.tex").read_text()
    assert r"\$\textbackslash{}nonsense\{\$ \& 5\%\_\# on qubo" in latex
    assert latex.isascii()
    cells = {
        cell
        for path in folder.glob("report-*/*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert f"'{FORMULA} on qubo" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not on the PATH")
def test_tables_compile_and_fit_the_width_of_a_paper(ordinary, awkward, tmp_path):
    paths = [*ordinary.parent.glob("*/*.tex"), awkward.parent / "report-tables/ranking.tex"]
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        + "".join(rf"\noindent\input{{{path}}}\clearpage" for path in paths)
        + r"\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    assert rb"Overfull \hbox" not in log


def test_every_figure_and_table_has_its_files(ordinary):
    links = set(re.findall(r'href="(report-[^"]+)"', ordinary.read_text()))
    assert links == {str(p.relative_to(ordinary.parent)) for p in ordinary.parent.glob("*-*/*")}
    figures = list(ordinary.parent.glob("report-figures/*.svg"))
    assert len(figures) >= 6
    for figure in figures:
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert len(figure.with_suffix(".csv").read_text().splitlines()) > 1


def test_only_a_report_with_an_emulator_speaks_of_one(ordinary, tmp_path):
    rows = [proven("a", size=size) for size in (4, 8, 12)]
    assert "Emulated times" not in report(write_store(tmp_path, rows)).read_text()
    assert "Emulated times" in ordinary.read_text()


def test_an_emulator_is_labelled_wherever_it_appears(ordinary):
    for path in [ordinary, *ordinary.parent.glob("report-*/*.[st][ve][gx]")]:
        text = re.sub(r"<[^>]*>", "", path.read_text()).replace(r"\\", " ")  # LaTeX's line break
        assert not re.search(r"emulator(?!'s|( on equbo)? \(emulated\))", html.unescape(text))


def test_a_new_report_removes_only_the_old_one(ordinary, tmp_path):
    shutil.copytree(ordinary.parent / "report-figures", tmp_path / "report-figures")
    shutil.copy(ordinary, tmp_path)
    (mine := tmp_path / "report-figures/notes.pdf").touch()
    report(write_store(tmp_path, []))
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([], "There are no results yet"),
        ([failed("a", message="it broke")], "it broke"),
        ([failed("a", status="skipped", message="no token")], "no token"),
        ([failed("a", status="timeout", wall_s=9)], "No solver gave a feasible answer"),
        ([failed("a", status="infeasible", wall_s=1, given_reference=None)], "has no solution"),
        ([sampled("a", successes=0)], "a on qubo came nearest"),
        ([sampled("a", timing="modelled")], "Only emulated solvers ran"),
        ([proven("a", 0), proven("a", 1), proven("b", 1)], "did not try every instance"),
    ],
)
def test_a_poor_store_still_says_something_useful(tmp_path, rows, words):
    page = report(write_store(tmp_path, rows)).read_text()
    assert words in page
    assert not re.search(r"\b(nan|inf|None)\b", page)


class Illustrated(Task):
    def build(self):
        raise NotImplementedError

    def pictures(self, answers):
        good, bad = Figure(), Figure()
        good.add_subplot(yscale="log", title=MATHS).plot([1, 1000])
        bad.text(0, 0, MATHS, parse_math=True)
        return {"Good": good, "Bad": bad}

    @classmethod
    def findings(cls, rows):
        raise KeyError("a slip")


def test_a_tasks_errors_do_not_cost_the_report(tmp_path):
    found = replace(
        report_input([write_store(tmp_path, [proven("a")])]),
        task_of=lambda row: Illustrated(),
        details=lambda keys: {key: {"answers": [[0]]} for key in keys},
    )
    page = write_report(found, tmp_path).read_text()
    assert "a slip" in page
    assert "“Bad” could not be drawn" in page
    texts = set(ElementTree.parse(tmp_path / "report-figures/toy-good.svg").getroot().itertext())
    assert {MATHS, "1,000"} <= texts
