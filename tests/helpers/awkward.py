"""A table whose names and labels would be markup, or would not fit, if they were not only text."""

import csv

import numpy as np

NAMES = ["<script>alert(1)</script>", "$x$ and $\\frac{", "温度（摄氏）", "long " * 60 + "end"]
LABELS = ["</td><img src=x onerror=alert(2)>", "$y$", "_hidden\x01", "{{ 7 * 7 }} &amp; 緑"]


def write_awkward(path):
    random = np.random.default_rng(0)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *NAMES, "colour", "private", "class"])
        for row in range(40):
            numbers = random.normal(row % 4, 0.2, 4) * [1, 1e7, 1e-9, 1]
            cells = [LABELS[row % 3], f"secret{row % 2}", LABELS[row % 4]]
            writer.writerow([f"</script><!--{row}", *numbers, *cells])
    return path
