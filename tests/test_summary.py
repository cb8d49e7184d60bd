"""An exploration's report as it is sent on: on paper, and on a phone."""

import subprocess

import numpy as np
import pytest
from helpers import assert_close, kinds, study, with_effects

import pymdr


@pytest.fixture(scope="module")
def gompers(tmp_path_factory):
    result = pymdr.tl.explore(study("gompers"), "genotype")
    return result, result.report(tmp_path_factory.mktemp("gompers") / "report.html")


def printed_pages(page, path):
    page.pdf(path=path, format="A4")
    text = subprocess.run(["pdftotext", "-raw", path, "-"], check=True, capture_output=True, text=True).stdout
    return ["".join(part.split()) for part in text.split("\f")[:-1]]


def test_the_first_printed_page_is_the_whole_summary(gompers, open_page, tmp_path):
    result, report = gompers
    first, *others = printed_pages(open_page(report), tmp_path / "report.pdf")
    answer, genes = result.answer(), result.flags["genes"][0]
    for text in (
        answer.verdict,
        *(line.text for line in answer.lines),
        *answer.next_steps,
        "PCA after stage",
        "drop",
        genes,
    ):
        assert "".join(text.split()) in first
    assert any(line.details for line in answer.lines) and "Igfbpl1 +" in genes and len(others) < 7


def test_no_heading_is_printed_without_its_table(open_page, tmp_path):
    result = pymdr.tl.explore(study("bottomly"), "strain")
    page = open_page(result.report(tmp_path / "report.html"))
    assert "Patternsthatthemodelleaves" not in "".join(printed_pages(page, tmp_path / "folded.pdf"))
    page.click("#hidden-factors summary")
    assert "Patternsthatthemodelleaves" in "".join(printed_pages(page, tmp_path / "open.pdf"))
    assert "hidden group" in page.inner_text(".controls")


def test_the_picture_after_other_terms_knows_no_labels():
    rng = np.random.default_rng(0)
    adata = with_effects(rng, 300, batch=(2, np.arange(12) // 4), arm=(0.7, np.arange(12) % 2))
    result = pymdr.tl.explore(adata, "arm")
    adata.obs["arm"] = rng.permutation(adata.obs["arm"])
    assert_close(pymdr.tl.explore(adata, "arm").after_terms.coordinates, result.after_terms.coordinates)
    assert abs(np.corrcoef(result.after_terms.coordinates[:, 0], np.arange(12) % 2)[0, 1]) > 0.9
    assert [ax.get_title() for ax in pymdr.pl.samples(result).axes] == ["PCA", "PCA after batch"]
    assert [picture.title for picture in result.page().blocks[0].pictures] == ["PCA", "PCA after batch"]


def test_only_what_can_fail_is_fine():
    result = pymdr.tl.explore(study("mov10"), "sampletype")
    assert [line.check for line in result.answer().lines if line.badge == "fine"] == ["Samples", "Labels", "Design"]
    assert "muscle" not in set(result.programs["program"]) and "program" in kinds(result)


def test_any_gene_colours_the_picture(gompers, open_page):
    page = open_page(gompers[1])
    page.get_by_label("Colour by a gene").fill("gapdh")
    page.keyboard.press("Enter")
    assert "Gapdh" in page.inner_text(".legend")
    shown = page.evaluate("Array.from(galleries[0].look.colouring.values[0].array)")
    adata = pymdr.pp.prepare(study("gompers"), copy=True)
    assert np.abs(shown - adata[:, "Gapdh"].X.ravel()).max() < np.ptp(shown) / 254


@pytest.mark.parametrize("open_page", [True], indirect=True)
def test_a_phone_names_the_tapped_sample_zooms_and_can_read_the_charts(gompers, open_page):
    page = open_page(gompers[1], width=390)
    plot = page.locator(".samples").nth(1)
    for point in (0, 7):
        plot.scroll_into_view_if_needed()
        box = plot.locator(".point").nth(point).bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(400)
        assert (
            page.inner_text(".found b") in page.locator(".overlay").nth(1).text_content()
            and not page.locator(".hovertext").count()
        )
    widths = "galleries[0].panels[1].plot.layout.xaxis.range.reduce((low, high) => high - low)"
    before = page.evaluate(widths)
    page.get_by_text("Zoom in", exact=True).nth(1).tap()
    assert page.evaluate(widths) < 0.6 * before
    sizes = "texts => texts.map(text => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"
    assert min(page.locator(".chart svg text").evaluate_all(sizes)) > 8
