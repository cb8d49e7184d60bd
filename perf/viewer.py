"""Writing a page, and using it in headless Chromium. Without a graphics card, WebGL is emulated and far slower."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from pymdr.findings.values import Note
from pymdr.viewer import Page, Picture, Pictures, Section
from pymdr.viewer.answer import Answer

PAINTED = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def page_of(n_samples: int) -> Page:
    rng = np.random.default_rng(0)
    classes = rng.integers(20, size=n_samples)
    Y = 4 * rng.normal(size=(20, 4))[classes] + rng.normal(size=(n_samples, 4))
    pictures = Pictures(
        [f"cell {row}" for row in range(n_samples)],
        [Picture("First", Y), Picture("Second", Y[:, 2:])],
        pd.DataFrame({"class": pd.Categorical(classes)}),
        genes=pd.DataFrame({"gene": Y[:, 0]}),
        neighbors=rng.integers(n_samples, size=(n_samples, 15)),
    )
    return Page("Timing", Answer.of([Note("A test of the time.")]), [Section("Pictures", [pictures])])


def measure(browser: Browser, n_samples: int, path: Path) -> None:
    report, tab = page_of(n_samples), browser.new_page()
    steps: dict[str, Callable[[], object]] = {
        "write": lambda: report.write(path),
        "open": lambda: tab.goto(path.as_uri()),
        "colour by a gene": lambda: tab.get_by_label("Colour").select_option("gene"),
        "find a sample": lambda: tab.get_by_label("Find a sample").fill("cell 77"),
    }
    for name, step in steps.items():
        start = perf_counter()
        step()
        tab.evaluate(PAINTED)
        print(f"{n_samples:,} samples in two pictures, {name}: {perf_counter() - start:.2f} s")
    print(f"{n_samples:,} samples in two pictures, file: {path.stat().st_size / 1e6:.1f} MB")
    tab.close()


if __name__ == "__main__":
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        chromium = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        for size in (128, 100_000):
            measure(chromium, size, Path(folder) / "report.html")
