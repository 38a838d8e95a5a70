"""What a reader sees of the page, on screen and on paper, in Chromium and in Firefox."""

import csv
import io
import re
import subprocess
from collections import Counter

import numpy as np
import pytest
from helpers.browsers import WIDTH, ChromiumTab, chromium, firefox_tab, installed
from PIL import Image

from competitive_cli.__main__ import run

pytestmark = pytest.mark.browser

PHONE = 360
ENROLLED = "bereavement-assistance-programme-enrolment"
CLASSES = [
    "東京都の優良顧客グループ",
    "北海道の休眠顧客（一年以上購入なし）",
    "九州",
    "customers-who-have-renewed-twice-or-more-and-have-never-once-complained-B",
]
RARE_CLASS, RARE_PAYMENT = "unknown", "cheque"
QUESTIONS = [f"satisfaction_with_the_service_q{at}" for at in range(14)]
COMMANDS = {
    "som": "som customers.csv --width 9 --height 8 --clusters 3",
    "lvq": "lvq english.csv --clusters 4 --examples 2",
    "classify": "classify customers.csv --cv 2 --prototypes 1",
    "wide": "classify wide.csv --cv 2 --prototypes 1",
}
WIDE_CLASSES, WIDE_COLUMNS = 18, 3


def write_customers(path, classes):
    random = np.random.default_rng(0)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([ENROLLED, "payment", *QUESTIONS, "class"])
        for row in range(120):
            group = row % 4
            payment = RARE_PAYMENT if row % 19 == 0 else ["card", "transfer"][group // 2]
            answers = random.normal(3 * group, 1, len(QUESTIONS)).round(2)
            label = RARE_CLASS if row % 23 == 0 else classes[group]
            writer.writerow([["no", "yes"][group % 2], payment, *answers, label])


def write_wide(path):
    """Its confusion matrix is wider than paper."""
    codes = np.arange(4 * WIDE_CLASSES) % WIDE_CLASSES
    values = np.random.default_rng(0).normal(codes[:, None], 0.1, (len(codes), WIDE_COLUMNS))
    lines = [[*(f"a{at}" for at in range(WIDE_COLUMNS)), "class"]]
    lines += [[*row, f"kind{code:02}"] for row, code in zip(values, codes, strict=True)]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    write_customers(folder / "customers.csv", CLASSES)
    # For printing: Firefox is slow to embed a Japanese font, and its letters cannot be read back.
    write_customers(folder / "english.csv", ["loyal", "dormant", "new", CLASSES[-1]])
    write_wide(folder / "wide.csv")
    for name, line in COMMANDS.items():
        command, data, *flags = line.split()
        assert run([command, str(folder / data), *flags, "-o", f"{folder / name}.html"]) == 0
    return {name: folder / f"{name}.html" for name in COMMANDS}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    """In dark mode, which must reach neither the map's empty units nor the paper."""
    if request.param == "firefox":
        with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
            yield tab
    else:
        with chromium() as browser:
            yield ChromiumTab(browser.new_page(color_scheme="dark"))


@pytest.fixture
def show(tab, pages):
    def open_page(name, width=WIDTH):
        tab.resize(width)
        tab.open(pages[name])

    return open_page


def each(tab, selector, expression="node.textContent"):
    return tab.evaluate(f"[...document.querySelectorAll('{selector}')].map(node => {expression})")


def one(tab, selector, expression="node.textContent"):
    (value,) = each(tab, selector, expression)
    return value


def await_frames(tab):
    """Observers of size and scrolling run before a frame is drawn."""
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def tile_texts(tab, role):
    lines = each(tab, f".marks .{role}", "[+node.dataset.on, node.textContent]")
    units = sorted({unit for unit, _ in lines})
    return [" ".join(text for on, text in lines if on == unit) for unit in units]


def poppler(program, pdf, *arguments):
    command = [installed(program), *arguments]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout


def printed_text(pdf):
    """In the order of drawing, which keeps a wrapped cell together."""
    return poppler("pdftotext", pdf, "-raw", "-", "-").decode()


def unspaced(text):
    return "".join(text.split())


def test_descriptions_profile_rows_and_colours_reach_the_paper(tab, show):
    show("lvq")
    tab.click("#layers button:nth-child(2)")
    # Without the map, only the legend has the colour of every class.
    one(tab, "#map", "node.style.visibility = 'hidden'")
    pdf = tab.pdf()
    printed = unspaced(printed_text(pdf))
    profile = each(tab, "#profile button")
    assert len(profile) == len(QUESTIONS) + 2
    for text in [*each(tab, ".remarks td.words"), *profile, *each(tab, "#nearest tbody td")]:
        assert unspaced(text) in printed

    keys = each(tab, "#legend i", "node.style.backgroundColor")
    picture = poppler("pdftoppm", pdf, "-r", "50", "-l", "1", "-")
    counts = {colour: n for n, colour in Image.open(io.BytesIO(picture)).getcolors(2**24)}
    assert max(counts, key=counts.get) == (255, 255, 255)
    assert len(keys) == len(CLASSES)
    for key in keys:
        colour = list(map(int, re.findall(r"\d+", key)))
        assert np.abs(np.subtract(list(counts), colour)).max(axis=1).min() <= 2


def test_wide_and_folded_tables_are_continued_on_paper(tab, show):
    show("wide")
    tab.click("details:last-of-type summary")
    before = each(tab, "details", "[node.open, node.querySelectorAll('table').length]")
    assert before[-1] == [False, 1]
    printed = printed_text(tab.pdf())
    assert each(tab, "details", "[node.open, node.querySelectorAll('table').length]") == before

    matrix = printed.partition("Confusion matrix")[2]
    assert "Part 2 of" in matrix
    lines = re.findall(r"^(kind\d\d)((?: \d+)+)$", matrix, re.MULTILINE)
    for name, *counts in each(tab, ".crossed tbody tr", "[...node.cells].map(c => c.textContent)"):
        on_paper = "".join(cells for start, cells in lines if start == name).split()
        assert on_paper == [count.strip() for count in counts]
    figures = Counter(text.strip() for text in each(tab, "details:last-of-type td"))
    assert figures.total() == WIDE_CLASSES * WIDE_COLUMNS
    assert figures <= Counter(printed.split())


@pytest.mark.parametrize("name", ["lvq", "classify"])
def test_no_name_is_cut_on_a_phone(tab, show, name):
    show(name, PHONE)
    assert f"{ENROLLED}=yes" in each(tab, "#profile span:first-child")
    texts = "#profile span, th, td"
    assert not any(each(tab, texts, "node.scrollWidth > node.clientWidth + 1 && node.textContent"))
    assert set(each(tab, ".table-box:has(.remarks)", "node.scrollWidth - node.clientWidth")) == {0}
    assert one(tab, "html", "node.scrollWidth <= node.clientWidth")


def test_a_box_says_which_way_it_scrolls(tab, show):
    show("classify", PHONE)
    await_frames(tab)
    assert one(tab, "#profile + p") == "Scroll for more ↓"
    assert one(tab, ".table-box:has(.crossed) + p") == "Scroll for more →"
    assert one(tab, ".table-box:has(.remarks) + p") == ""
    one(tab, "#profile", "node.scrollTop = node.scrollHeight")
    await_frames(tab)
    assert one(tab, "#profile + p") == "Scroll for more ↑"


def test_a_classifiers_tiles_hold_their_text_and_say_what_they_count(tab, show):
    show("classify")
    cells = each(tab, ".cells path", "node.getBoundingClientRect().toJSON()")
    lines = each(tab, ".marks text", "[+node.dataset.on, node.getBoundingClientRect().toJSON()]")
    for unit, line in lines:
        assert cells[unit]["left"] < line["left"] < line["right"] < cells[unit]["right"]
        assert cells[unit]["top"] < line["top"] < line["bottom"] < cells[unit]["bottom"]
    titles = list(map(unspaced, tile_texts(tab, "title")))
    assert set(CLASSES[:3]) < set(titles)
    assert any(re.fullmatch("customers-.*….*-B", title) for title in titles)
    assert re.fullmatch(r"[\d.]+% of training rows", tile_texts(tab, "value")[titles.index("九州")])
    assert "training rows" in one(tab, "#caption") and "training rows" in one(tab, "#unit-facts")


def test_the_tiles_of_hits_show_the_hits(tab, show):
    show("lvq")
    sizes = each(tab, "#section-1 tbody td:nth-child(2)")
    assert tile_texts(tab, "value") == [f"{size} rows" for size in sizes]
    assert tile_texts(tab, "title") == [f"Cluster {at}" for at in range(4)]


def test_an_empty_unit_is_pale_and_hatched_in_dark_mode(tab, show):
    show("som")
    assert tab.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    tab.click("#layers button:nth-child(2)")
    hits = one(tab, "#explorer-data", "JSON.parse(node.textContent).hits")
    hatched = each(tab, ".cells path", "getComputedStyle(node).fill.includes('#hatching')")
    assert any(hatched) and hatched == [count == 0 for count in hits]
    assert (
        min(map(int, re.findall(r"\d+", one(tab, "#hatching", "getComputedStyle(node).fill"))))
        > 230
    )
    assert one(tab, ".key:has(.hatched)") == "no rows"


def test_a_label_that_is_nowhere_the_commonest_can_colour_the_map(tab, show):
    show("lvq")
    assert one(tab, "#label", "node.hidden")
    sizes = np.array(each(tab, "#section-1 tbody td:nth-child(2)"), float)

    def rows_with(label):
        assert label not in one(tab, "#legend")
        tab.choose("#label", label)
        assert f"={label}: its share" in one(tab, "#caption")
        return sizes @ [float(text.rstrip("%")) / 100 for text in tile_texts(tab, "value")]

    tab.click("#layers button:nth-child(2)")
    assert rows_with(RARE_CLASS) == pytest.approx(6, abs=0.1)
    tab.choose("#attribute", "payment")
    assert rows_with(RARE_PAYMENT) == pytest.approx(7, abs=0.1)
    tab.choose("#label", "One label…")
    assert one(tab, "#caption") == "payment: the likeliest label"


def test_the_controls_agree_with_the_map_after_back(tab, show, pages):
    show("som")
    tab.choose("#attribute", "payment")
    tab.click("#borders")
    tab.open(pages["lvq"])
    tab.back()
    await_frames(tab)
    chosen = one(tab, "#attribute", "node.value")
    assert one(tab, "#caption").startswith(chosen or "Mean distance")
    drawn = one(tab, ".cluster-numbers", "node.parentNode.style.display !== 'none'")
    assert one(tab, "#borders", "node.checked") == drawn


def test_the_arrows_move_over_the_map_while_it_is_in_view(tab, show):
    show("som")
    tab.click('[data-unit="0"]')
    for unit, control in enumerate(["h1", "#layers button", "#borders", "#profile button"], 1):
        tab.click(control)
        tab.press("ArrowRight")
        assert one(tab, "#unit-title") == f"Unit {unit}"

    # Neither driver can click in an open menu, so the press on the menu is made up.
    one(tab, "#attribute", "(node.focus(), node.dispatchEvent(new PointerEvent('pointerdown')))")
    tab.choose("#attribute", f"{ENROLLED}=yes")
    tab.press("ArrowRight")
    assert one(tab, "#unit-title") == "Unit 5"

    one(tab, "#attribute", "node.focus()")
    tab.press("ArrowDown")
    assert one(tab, "#caption").startswith("payment")
    tab.click("nav a:last-child")
    tab.press("ArrowLeft")
    assert one(tab, "#unit-title") == "Unit 5"
