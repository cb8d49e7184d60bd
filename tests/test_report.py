"""The viewer that all reports share, in a real browser."""

import base64
import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import image
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from pymdr.findings.values import Note
from pymdr.viewer import Chart, Code, Column, Page, Picture, Pictures, Reportable, Section, Table, cite, p_value
from pymdr.viewer.scatter import add_key, draw_points
from pymdr.viewer.style import literal, scanpy_palettes

SCRIPT = "</script><img src=x onerror=alert(1)>"
MARKUP = '<b>a</b> &amp; &no; %{x} $x^2$ "é'
NO_WEBGL = """{
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind) { return kind === "2d" ? getContext.call(this, kind) : null; };
}"""


def pictures_of(n_samples, n_pictures=2):
    rng = np.random.default_rng(0)
    Y = rng.normal(size=(n_samples, 4)) * [8, 3, 2, 1]
    names = [SCRIPT, MARKUP, *(f"S{row}" for row in range(2, n_samples))]
    columns = pd.DataFrame(
        {
            SCRIPT: pd.Categorical.from_codes([*np.arange(n_samples - 1) % 2, -1], [MARKUP, "b"]),
            "batch": np.arange(n_samples) * 3 // n_samples,
            "reads": rng.integers(10**6, 10**7, n_samples),
            "constant": "x",
            "identifier": names,
        }
    )
    titles = ["PC 1 (42%)", MARKUP, "PC 3", "PC 4"]
    first = Picture("PCA", Y, axis_titles=titles, values={"Misplaced": np.arange(n_samples) == 3})
    others = [Picture(f"Other {number}", Y[:, 2:]) for number in range(1, n_pictures)]
    return Pictures(
        names,
        [first, *others],
        columns,
        genes=pd.DataFrame({"FKBP5": Y[:, 0]}),
        color=SCRIPT,
        palettes=scanpy_palettes({f"{SCRIPT}_colors": ["red", "lime"]}, columns),
        marked={2: "flagged: outlier"},
        neighbors=(np.arange(n_samples)[:, None] + [1, 2, 3]) % n_samples,
    )


class Result(Reportable):
    def found(self):
        return [Note(text) for text in (f"{SCRIPT} drives the samples.", MARKUP)]

    def page(self):
        figure = Figure(figsize=(8, 2))
        figure.subplots().set_title(literal(MARKUP))
        frame = pd.DataFrame({"sample": ["S5", "=1+1", SCRIPT], "p": [1e-9, np.nan, 0.25], "n": [1000, np.nan, 2]})
        columns = [Column("sample", MARKUP, names_samples=True), Column("p", "p", p_value), Column("n", "n", ",d")]
        blocks = [Table("Flags", frame, columns, max_rows=2), Code(f"--exclude {SCRIPT}"), Chart("Scree", figure)]
        sections = [Section("The pictures", [pictures_of(8)]), Section("Evidence", blocks)]
        return Page(SCRIPT, self.answer(), sections, {SCRIPT: MARKUP}, f"Scaled by TMM {cite('tmm')}.")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Result().report(tmp_path_factory.mktemp("report") / "report.html")


def write(tmp_path, *blocks):
    return Page("Title", Result().answer(), [Section("Pictures", blocks)]).write(tmp_path / "report.html")


def saved(page, title, file_format):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {title} as {file_format}").press("Enter")
    return download.value.path().read_bytes()


def texts_in(svg):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def drawn(page, picture=0):
    """Each sample's place in the window and its look, in the order of the samples."""
    points = (
        page.locator(".samples")
        .nth(picture)
        .evaluate(
            """plot => [...plot.querySelector(".points").children].map((point, place) => {
            const { e, f } = point.getScreenCTM();
            const { row } = plot.data[0].customdata[place];
            return { row, x: e, y: f, color: point.style.fill, outline: point.getAttribute("d") };
        })"""
        )
    )
    return pd.DataFrame(points).set_index("row").sort_index()


def assert_to_scale(points, coordinates):
    ratios = pdist(points[["x", "y"]]) / pdist(coordinates)
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=0.01)


def test_names_stay_text_on_the_page_in_hover_labels_and_in_files(report, open_page):
    page = open_page(report)
    assert page.inner_text("h1") == f"{SCRIPT} drives the samples."
    assert page.locator(".legend h3").all_inner_texts() == [SCRIPT]
    assert page.locator(".entry").all_inner_texts() == [f"{MARKUP} (4)", "b (3)", "no label (1)", "flagged"]
    assert page.locator(".samples .ytitle").first.text_content() == MARKUP
    page.mouse.move(*drawn(page).loc[1, ["x", "y"]])
    page.wait_for_selector(".hovertext")
    assert page.locator(".hovertext .line").all_text_contents() == [MARKUP, f"{SCRIPT}: b"]

    texts = texts_in(saved(page, "PCA", "SVG"))
    assert {"PCA", "PC 1 (42%)", SCRIPT, "b", "no label", "S2"} <= set(texts)
    assert texts.count(MARKUP) == 2  # the axis and the class
    assert MARKUP in texts_in(saved(page, "Scree", "SVG"))
    for title in ("PCA", "Scree"):
        pixels = image.imread(io.BytesIO(saved(page, title, "PNG")))
        assert pixels.shape[1] > 2000 and pixels[..., :3].std() > 0.05


def test_the_reader_chooses_axes_colours_and_shapes(report, open_page):
    page, Y = open_page(report), pictures_of(8).pictures[0].coordinates
    points = drawn(page)
    assert_to_scale(points, Y[:, :2])
    assert list(points["color"][:2]) == ["rgb(255, 0, 0)", "rgb(0, 255, 0)"]  # scanpy's
    assert points["outline"][0] == points["outline"][2] != points["outline"][1]

    x, y = points["x"].median(), points["y"].median()
    page.mouse.move(x - 80, y - 80)
    page.mouse.down()
    page.mouse.move(x + 80, y + 80, steps=2)
    page.mouse.up()
    page.get_by_role("button", name="Show all of PCA").click()
    pd.testing.assert_frame_equal(drawn(page), points)

    page.get_by_label("X axis of PCA").select_option("PC 4")
    assert_to_scale(drawn(page), Y[:, [3, 1]])

    colour = page.get_by_label("Colour")
    assert colour.locator("option").all_inner_texts() == ["One colour", SCRIPT, "batch", "reads", "Misplaced", "FKBP5"]
    colour.select_option("FKBP5")
    page.get_by_label("Shape").select_option("batch")
    points = drawn(page)
    assert list(points["color"][[Y[:, 0].argmin(), Y[:, 0].argmax()]]) == ["rgb(68, 1, 84)", "rgb(223, 227, 24)"]
    assert list(pd.factorize(points["outline"])[0]) == [0, 0, 0, 1, 1, 1, 2, 2]
    assert {"batch", f"{Y[:, 0].max():.1f}"} <= set(texts_in(saved(page, "PCA", "SVG")))

    colour.select_option("batch")
    page.get_by_role("button", name="2 (2)").click()
    assert list(pd.factorize(drawn(page)["color"])[0]) == [0] * 6 + [1] * 2


def test_a_sample_is_found_and_marked_in_every_picture_with_its_neighbours(tmp_path, open_page):
    table = Table("Flags", pd.DataFrame({"sample": ["S15"]}), [Column("sample", "Sample", names_samples=True)])
    page = open_page(write(tmp_path, pictures_of(20), pictures_of(20, 1), table))

    def assert_marked(row):
        for picture in range(3):
            overlay = page.locator(".overlay").nth(picture)
            boxes = overlay.evaluate(
                "plot => [...plot.querySelectorAll('.shape-group')].map(s => s.getBoundingClientRect())"
            )
            centres = [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes[3:7]]
            np.testing.assert_allclose(
                centres, drawn(page, picture).loc[[row + 1, row + 2, row + 3, row], ["x", "y"]], atol=1
            )
            assert f"S{row}" in overlay.text_content()

    for _ in range(8):  # to the middle, past the sample
        page.locator(".plot").first.press("+")
    page.get_by_label("Find a sample").first.fill("s12")
    assert page.get_by_role("button", name="Show all of").count() == 0
    assert_marked(12)
    page.mouse.click(*drawn(page).loc[6, ["x", "y"]])
    assert_marked(6)
    page.get_by_role("button", name="S15").click()
    assert_marked(15)
    page.get_by_label("Find a sample").first.fill("nobody")
    assert "No sample" in page.inner_text(".found") and page.locator(".shape-group path").count() == 0


def test_a_3d_picture_is_a_true_projection_that_turns(report, open_page):
    page, Y = open_page(report), pictures_of(8).pictures[0].coordinates[:, :3]
    page.get_by_label("View").select_option("3-D")

    def direction_of_view():
        matrix, residual, *_ = np.linalg.lstsq(np.column_stack([Y, np.ones(8)]), drawn(page)[["x", "y"]])
        right, down = matrix[:3].T / np.linalg.norm(matrix[:3, 0])
        assert residual.max() < 0.1 and abs(right @ down) < 0.01 and abs(down @ down - 1) < 0.01
        return np.cross(right, down)

    plot = page.locator(".plot").first
    start = direction_of_view()
    plot.press("ArrowRight")
    after_key = direction_of_view()
    x, y = drawn(page).loc[0, ["x", "y"]]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 100, y + 30, steps=2)
    page.mouse.up()
    assert "Click a sample" in page.inner_text(".found")  # a drag that starts on a sample is no click
    assert start @ after_key < 0.995 and after_key @ direction_of_view() < 0.9
    assert {"PC 1 (42%)", MARKUP, "PC 3"} <= set(texts_in(saved(page, "PCA", "SVG")))


def test_all_works_by_keyboard_in_a_narrow_window(report, open_page):
    page = open_page(report, width=380)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    controls = page.locator("a:visible, button:visible, select:visible, input:visible, .plot")
    page.evaluate("addEventListener('focusin', event => event.target.wasReached = true)")
    for _ in range(controls.count() + 4):
        page.keyboard.press("Tab")
    assert controls.evaluate_all("all => all.filter(one => !one.wasReached).map(one => one.outerHTML)") == []

    width = np.ptp(drawn(page, 1)["x"])
    page.locator(".plot").last.press("-")
    assert np.ptp(drawn(page, 1)["x"]) == pytest.approx(0.7 * width, rel=0.01)
    page.locator(".plot").last.press("0")
    assert np.ptp(drawn(page, 1)["x"]) == pytest.approx(width, rel=0.01)

    page.get_by_role("button", name="Copy the methods paragraph").press("Enter")
    page.get_by_text("Copied").wait_for()
    paragraph, reference = page.evaluate("navigator.clipboard.readText()").split("\n\n")
    assert paragraph == "Scaled by TMM (Robinson and Oshlack 2010)." and "Genome Biology 11:R25" in reference

    assert page.locator("td").all_inner_texts() == ["S5", "< 0.001", "1,000", "=1+1", "", ""]
    table = pd.read_csv(io.BytesIO(saved(page, "Flags", "CSV")))
    assert list(table[MARKUP]) == ["S5", "'=1+1", SCRIPT] and table["p"][0] == 1e-9


def test_a_print_has_whole_pictures_and_no_controls(report, open_page):
    page = open_page(report)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 690, "height": 900})
    assert page.locator("select:visible, input:visible, .tools button:visible, nav:visible").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 690
    points, frame = drawn(page, 1), page.locator(".plot").last.bounding_box()
    assert points["x"].between(frame["x"], frame["x"] + frame["width"]).all()
    assert_to_scale(points, pictures_of(8).pictures[1].coordinates)


def test_many_samples_keep_within_the_webgl_contexts_and_are_saved_as_vectors(tmp_path, open_page):
    page = open_page(write(tmp_path, pictures_of(2600, 1), pictures_of(2600, 1), pictures_of(2600, 5)))
    warnings = []
    page.on("console", lambda message: warnings.append(message.text))
    for choice in ("3 to 4 of 5", "1 to 2 of 5", "3 to 4 of 5"):
        page.get_by_label("Picture", exact=True).last.select_option(choice)
    is_lost = page.locator("canvas.gl-canvas-context").evaluate_all(
        "all => all.map(c => c.getContext('webgl').isContextLost())"
    )
    assert is_lost == [False] * 4 and not any("Too many" in text for text in warnings)
    svg = saved(page, "Other 2", "SVG").decode()
    assert "<image" not in svg and svg.count('class="point"') == 2600 + 1  # and the flagged one's ring


def test_without_webgl_the_pictures_are_still_drawn_and_no_class_hides_another(tmp_path, open_page):
    page = open_page(write(tmp_path, pictures_of(10_500, 1)), script=NO_WEBGL)
    rows = page.locator(".samples").evaluate("plot => plot.data[0].customdata.map(point => point.row)")
    assert page.locator(".samples .points").first.locator("path").count() == len(rows) >= 10_000
    assert f"{len(rows):,} of the 10,500 samples" in page.inner_text(".gallery")
    assert np.mean(rows[-500:]) == pytest.approx(10_500 / 2, rel=0.1)


def test_awkward_columns_and_coordinates_are_drawn(tmp_path, open_page):
    columns = pd.DataFrame(
        {
            "mixed": [1, "a", None, 1, "a", " "],
            "nullable": pd.array([1, 1, 2, 2, None, 2], "Int64"),
            "flag": pd.array([True, False, None, True, True, False], "boolean"),
            "day": pd.to_datetime(["2020-01-01", "2020-01-02", None] * 2),
            "infinite": [0.5, 1.5, np.inf, np.nan, -2.5, 7],
            "empty": np.nan,
        }
    )
    Y = np.random.default_rng(0).normal(size=(6, 3))
    pictures = [Picture("Line", Y[:, :1]), Picture("Dot", np.zeros((6, 3))), Picture("Tiny", Y * 1e-9)]
    block = Pictures(["a", "a", "", "b\nc", "试样", "x" * 300], pictures, columns, pd.DataFrame({"off": np.zeros(6)}))
    page = open_page(write(tmp_path, block, Table("None", columns[:0])))
    legends = {
        "mixed": ["1 (2)", "a (2)", "no label (2)"],
        "nullable": ["1 (2)", "2 (3)", "no label (1)"],
        "flag": ["False (2)", "True (3)", "no label (1)"],
        "day": ["2020-01-01 (2)", "2020-01-02 (2)", "no label (2)"],
        "infinite": ["no label (2)"],
        "off": [],
    }
    for name, entries in legends.items():
        page.get_by_label("Colour").select_option(name)
        assert page.locator(".entry").all_inner_texts() == entries
    assert_to_scale(drawn(page, 2), Y[:, :2])
    page.get_by_label("View").select_option("3-D")
    assert [len(drawn(page, picture)) for picture in range(3)] == [6, 6, 6]
    assert "试样" in texts_in(saved(page, "Tiny", "SVG"))


def test_a_notebook_gets_the_answer_and_a_small_image():
    html = Result()._repr_html_()
    assert len(html) < 100_000 and not re.search(r"<script|<style| id=|<b>a", html)
    assert "drives the samples." in html
    assert image.imread(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', html)[1]))).std() > 0.05
    assert repr(Result()) == "\n".join(Result().verdict())


def test_a_page_needs_neither_plotlys_modules_nor_matplotlib():
    code = """if True:
        import sys, numpy
        from pymdr.viewer import Page, Picture, Pictures, Section
        from pymdr.viewer.answer import Answer
        answer = Answer("", "fine", [], [], [])
        html = Page("", answer, [Section("", [Pictures("abc", [Picture("", numpy.eye(3))])])]).html()
        assert "plotly.js v" in html and not {"plotly", "matplotlib"} & set(sys.modules)
        assert len(Page("", answer).html()) < 50_000"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_matplotlib_takes_shapes_from_a_second_column():
    Y, ax = np.arange(12.0).reshape(6, 2), Figure().subplots()
    colors, shapes = pd.Series(list("aaabbb")), pd.Series(list("xyxyxy"), name="batch")
    add_key(ax, draw_points(ax, Y, colors, shapes=shapes), "class")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "b", "batch: x", "batch: y"]
    assert [list(points.get_offsets()[:, 0]) for points in ax.collections] == [[0, 4], [2], [8], [6, 10]]
    assert len({len(points.get_paths()[0]) for points in ax.collections}) == 2


@pytest.mark.parametrize("open_page", [True, False], ids=["touch", "mouse"], indirect=True)
def test_one_tap_marks_the_tapped_sample(open_page, tmp_path, request):
    grid = np.array([(x, y) for x in range(4) for y in range(3)], dtype=float)
    names = [f"a_long_common_start_of_all_names_{row}_and_a_common_end" for row in range(12)]
    page = open_page(
        write(tmp_path, Pictures(names, [Picture("Grid", grid)], marked={5: "flagged: outlier"})), width=380
    )
    page.locator(".plot").scroll_into_view_if_needed()
    dots = page.locator(".samples .scatterlayer .trace").first.locator(".point")
    tap = page.touchscreen.tap if request.node.callspec.params["open_page"] else page.mouse.click
    chosen = []
    for place in range(12):
        box = dots.nth(place).bounding_box()
        tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        chosen.append(page.inner_text(".found b"))
    assert sorted(chosen) == sorted(names) and chosen[-1] == names[5]  # a flagged sample lies on top
    page.mouse.dblclick(box["x"], box["y"])
    assert "…7…" in page.inner_text(".overlay")


def test_a_saved_figures_legend_fades_with_its_points(open_page, tmp_path):
    columns = pd.DataFrame({"arm": ["a", "b"] * 3})
    page = open_page(
        write(tmp_path, Pictures("uvwxyz", [Picture("P", np.random.default_rng(0).normal(size=(6, 2)))], columns))
    )
    page.locator("button.entry").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save P as SVG").click()
    assert "rgb(230, 159, 0)" not in download.value.path().read_text("utf-8")  # the second class's colour
