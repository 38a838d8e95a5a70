"""Draw the pictures of docs/gallery/ again. The page's screenshot needs Chromium on PATH."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
WIDTH = 1000

SEGMENTS = "datasets/segment-challenge.arff"
PLANES = ["region-centroid-row", "intensity-mean", "saturation-mean", "hue-mean"]
TRAININGS = [
    f"som {SEGMENTS} --width 18 --height 14 --topology hexagonal --clusters 6 --save map.json"
    " -o report.html --examples 3",
    "som datasets/iris.arff --width 7 --height 5 --method batch --clusters 3 --save iris.json",
    f"classify {SEGMENTS} --prototypes 2 --cv 0 --save classifier.json",
    "classify datasets/made-up-subjects.csv --cv 0 --save text.json",
    "som cells.csv --width 10 --height 10 --clusters 8 --transform 'CD*=asinh:5' --save cells.json",
    "som datasets/iris.arff --width 12 --height 6 --method batch --clusters 3 --save net.json",
]
PICTURES = {
    "umatrix": "map.json",
    "clusters": f"map.json {SEGMENTS}",
    "hits": f"map.json {SEGMENTS}",
    "classes": f"map.json {SEGMENTS}",
    "components": "map.json " + " ".join(f"--attribute {name}" for name in PLANES),
    "codes": "iris.json",
    "projection": f"classifier.json {SEGMENTS} --test datasets/segment-test.arff",
    "confusion": "classifier.json datasets/segment-test.arff",
    "relevances": "classifier.json --top 8",
    "roc": "classifier.json datasets/segment-test.arff",
    "matrix": "classifier.json --top 10",
    "words": "text.json --top 8",
    "training": "classifier.json",
    "tree": "cells.json cells.csv",
    "heatmap": "cells.json cells.csv",
    "sammon": "net.json datasets/iris.arff",
    "labels": "iris.json datasets/iris.arff",
}
MARKERS = ["CD3", "CD4", "CD8", "CD14", "CD16", "CD19", "CD45RA", "CD56"]
# Made-up cells: how many of each sort, and the markers that are bright on it.
POPULATIONS = {
    "CD3 CD4 CD45RA": 4200,
    "CD3 CD4": 3400,
    "CD3 CD8 CD45RA": 2300,
    "CD3 CD8": 1500,
    "CD19 CD45RA": 1800,
    "CD16 CD45RA CD56": 1300,
    "CD14": 2900,
    "CD14 CD16": 450,
}


def write_cells(path: Path) -> None:
    bright = [[marker in sort.split() for marker in MARKERS] for sort in POPULATIONS]
    cells = np.repeat(bright, list(POPULATIONS.values()), axis=0)
    random = np.random.default_rng(0)
    levels = random.normal(0.3 + cells * random.uniform(2.5, 4, len(MARKERS)), 0.4 + 0.1 * cells)
    np.savetxt(path, 5 * np.sinh(levels), "%.2f", ",", header=",".join(MARKERS), comments="")


def complearn(words: str, folder: Path) -> bytes:
    command = [sys.executable, "-m", "competitive_cli", *shlex.split(words)]
    return subprocess.check_output(command, cwd=folder)


def screenshot(page_file: Path, chromium: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1200, "height": 1000}, device_scale_factor=2)
        page.goto(page_file.as_uri())
        page.click('[data-unit="58"]')
        page.mouse.move(0, 0)
        bottom = page.evaluate("explorer.getBoundingClientRect().bottom + scrollY")
        clip = {"x": 0, "y": 0, "width": 1200, "height": bottom + 12}
        return page.screenshot(clip=clip, full_page=True)


def keep_small(png: bytes, path: Path, width: int = WIDTH) -> None:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((width, 2 * width), Image.Resampling.LANCZOS)
    image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(path, optimize=True)
    print(f"{os.path.relpath(path)}: {path.stat().st_size // 1000} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "docs" / "gallery")
    gallery = parser.parse_args().folder
    if not (chromium := shutil.which("chromium")):
        parser.error("there is no chromium on PATH")
    gallery.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(ROOT / "datasets", folder / "datasets")
        write_cells(folder / "cells.csv")
        for training in TRAININGS:
            complearn(training, folder)
        for kind, words in PICTURES.items():
            png = complearn(f"plot {words} --kind {kind} --format png", folder)
            keep_small(png, gallery / f"{kind}.png")
        keep_small(screenshot(folder / "report.html", chromium), gallery / "page.png", 1500)


if __name__ == "__main__":
    main()
