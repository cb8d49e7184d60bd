"""The report in a real browser."""

import pytest
from helpers import QUICK, classes

import pymdr

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    adata = classes()
    adata.obs_names = [HOSTILE, *adata.obs_names[1:]]
    adata.obs[HOSTILE] = adata.obs["class"].cat.rename_categories({"a": "<b>a</b>"})
    adata.obs.iloc[-1, -1] = None
    result = pymdr.tl.benchmark(adata, HOSTILE, ["pca", "lle"], n_splits=8, **QUICK)
    return result.report(tmp_path_factory.mktemp("report") / "report.html")


def test_the_report_opens_with_the_answer(report, open_page):
    page = open_page(report)
    assert page.inner_text("h1") == f"'{HOSTILE}' separates the samples: the classes <b>a</b> and b differ (p < 0.001)."
    assert page.inner_text("#legend") == "<b>a</b>bno label"
    assert page.locator("figure:visible").count() == 2 and page.locator(".chart svg").count() >= 2
    assert all(word in page.inner_text("body") for word in ("n_neighbors = ", "Failed cells", "numpy", HOSTILE))


def test_hovering_names_the_sample(report, open_page):
    page = open_page(report)
    canvas = page.locator("figure:visible canvas").first
    x, y, _ = canvas.evaluate("canvas => canvas.spots[0]")
    canvas.hover(position={"x": x, "y": y})
    assert page.inner_text("#tooltip") == f"{HOSTILE} (<b>a</b>)"


def test_dragging_rotates_a_3d_picture(report, open_page):
    page = open_page(report)
    page.select_option("#dim", "3")
    first, second = page.locator("figure:visible canvas").all()
    before = second.screenshot()
    first.drag_to(first, source_position={"x": 5, "y": 5}, target_position={"x": 90, "y": 30})
    page.mouse.move(0, 0)
    assert second.screenshot() != before
