"""The HTML report, as a file and in a real browser."""

import json
import re
from contextlib import contextmanager

import numpy as np
import pytest
from bs4 import BeautifulSoup
from helpers.awkward import LABELS, NAMES, write_awkward
from helpers.browsers import chromium

from competitive_cli import SOM, InputError, LVQClassifier, load, read
from competitive_cli.render.formats import layout_of
from competitive_cli.render.sections import ReportTable

MAP = ["--width", 6, "--height", 4]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser, complearn, tmp_path):
    """A command's page. Any console message, dialog or request but its own fails the test."""

    @contextmanager
    def open_page(*arguments, width=1200):
        path = tmp_path / "report.html"
        assert complearn(*arguments, "-o", path) == (0, "", "")
        page, events = browser.new_page(viewport={"width": width, "height": 900}), []
        page.set_default_timeout(10_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda happening: events.append(str(happening)))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert events == [path.as_uri()]

    return open_page


def fills(page):
    return page.evaluate("[...document.querySelectorAll('.cells path')].map(c => c.style.fill)")


def click_at(page, lattice, unit):
    """A click where the unit should be on the screen, whatever element is there."""
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator(".cells").evaluate("cells => cells.getBoundingClientRect().toJSON()")
    y, x = divmod(unit, lattice.width)
    across = (x + 0.5 + lattice.hexagonal * (y % 2) / 2) / (lattice.width + lattice.hexagonal / 2)
    down = (y + 0.5) / lattice.height
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


@pytest.mark.browser
@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_a_click_shows_that_units_profile_and_nearest_rows(opened, datasets, tmp_path, topology):
    iris, saved = datasets / "iris.arff", tmp_path / "map.json"
    with opened(
        "som", iris, *MAP, "--topology", topology, "--save", saved, "--examples", 3
    ) as page:
        som, rows = load(saved), read(iris)
        numbers = rows.values[:, :4]
        halves = np.ptp(numbers, axis=0) / 2
        apart = np.linalg.norm((numbers[:, None] - som.cluster_centers_) / halves, axis=2)
        for unit in (0, 5, 8, 13, 23):
            click_at(page, som.model_.codebook.lattice, unit)
            won = np.flatnonzero(apart.argmin(axis=1) == unit)
            assert page.inner_text("#unit-title") == f"Unit {unit}"
            facts = f"x = {unit % 6}, y = {unit // 6} · {len(won)} row"
            assert page.inner_text("#unit-facts").startswith(facts)
            profile = page.locator("#profile span:last-child").all_inner_texts()
            assert list(map(float, profile)) == pytest.approx(som.cluster_centers_[unit], abs=1e-3)
            shown = [r.split("\t") for r in page.locator("#nearest tbody tr").all_inner_texts()]
            places = [int(cells[0]) - 1 for cells in shown]
            assert apart[places, unit] == pytest.approx(np.sort(apart[won, unit])[:3])
            assert [list(map(float, cells[3:])) for cells in shown] == numbers[places].tolist()


@pytest.mark.browser
def test_each_layer_colours_the_map_by_its_own_values(opened, report, datasets):
    arguments = ["som", datasets / "iris.arff", *MAP, "--clusters", 3]
    grids = {key: np.ravel(grid).tolist() for key, grid in report(*arguments)["map"].items()}
    with opened(*arguments) as page:
        seen = [fills(page)]
        for key, values in grids.items():
            page.get_by_role("button", name=key.capitalize(), exact=True).click()
            seen.append(fills(page))
            assert (
                len(set(values)) == len(set(seen[-1])) == len({*zip(values, seen[-1], strict=True)})
            )
        page.select_option("#attribute", label="petalwidth")
        assert page.inner_text("#caption") == "petalwidth: in the data's units"
        assert len({*map(tuple, seen), tuple(fills(page))}) == 5
        assert page.locator(".cluster-numbers").is_visible()
        page.uncheck("#borders")
        assert not page.locator(".cluster-numbers").is_visible()


@pytest.mark.browser
@pytest.mark.parametrize(("flags", "last"), [([], 0), (["--toroidal"], 23)])
def test_the_keyboard_reaches_the_map_and_moves_over_it(opened, datasets, flags, last):
    with opened("som", datasets / "iris.arff", *MAP, *flags) as page:
        page.locator("#map").scroll_into_view_if_needed()
        page.locator('[data-unit="0"]').click()
        page.focus("#attribute")
        page.keyboard.press("Tab")
        keys = ["ArrowDown", "ArrowRight", "End", "Home", "ArrowUp"]
        for key, unit in zip(keys, [6, 7, 11, 6, 0], strict=True):
            page.keyboard.press(key)
            assert page.inner_text("#unit-title") == f"Unit {unit}"
        page.keyboard.press("ArrowUp")
        page.keyboard.press("ArrowLeft")
        assert page.inner_text("#unit-title") == f"Unit {last}"


@pytest.mark.browser
@pytest.mark.parametrize(
    "command", ["som --clusters 2", "lvq", "classify --cv 0", "sweep lvq --clusters 2,3", "inspect"]
)
def test_a_files_text_stays_text_and_fits_a_narrow_screen(opened, tmp_path, command):
    rows = [] if command == "inspect" else ["--examples", 3, "--id", "id"]
    with opened(*command.split(), write_awkward(tmp_path / "a.csv"), *rows, width=360) as page:
        assert page.locator("img").count() == 0
        assert page.locator("script:not([type])").count() == 0
        assert NAMES[0] in page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        if command != "inspect":
            page.select_option("#attribute", label="colour")
            assert any(label in page.inner_text("#legend") for label in LABELS)
            assert "</script><!--" in page.inner_text("#nearest")


@pytest.mark.browser
def test_the_policy_stops_what_the_page_did_not_bring(browser, complearn, datasets):
    page = browser.new_page()
    page.set_content(complearn("lvq", datasets / "iris.arff", "--format", "html").out)
    blocked = page.evaluate("fetch('data:,text').then(() => false, () => true)")
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    assert blocked and page.evaluate("window.ran") is None
    page.close()


@pytest.mark.parametrize("command", ["som", "classify"])
def test_the_tables_are_those_of_the_text_report(complearn, report, datasets, command):
    arguments = [command, datasets / "iris.arff"]
    figures = report(*arguments)
    # Cells are left unclosed, as HTML allows and this parser does not know.
    html = complearn(*arguments, "--format", "html").out
    cells = [next(cell.strings, "") for cell in BeautifulSoup(html, "html.parser")(["th", "td"])]
    parts = [part for section in layout_of(figures).sections(figures) for part in section.parts]
    tables = [(*part.head, *part.rows) for part in parts if isinstance(part, ReportTable)]
    expected = [cell.strip() for table in tables for row in table for cell in row]
    assert [cell.strip() for cell in cells] == expected


def test_columns_left_out_of_training_are_not_embedded(complearn, tmp_path):
    data = write_awkward(tmp_path / "a.csv")
    arguments = ["som", data, "--examples", 3, "--format", "html"]
    assert "secret0" in complearn(*arguments).out
    page = complearn(*arguments, "--ignore", "private").out
    assert "secret" not in page and "at most 3 rows of the data per unit" in page


@pytest.fixture
def people(tmp_path):
    rows = [f"M{at:03},person{at}@example.org,{at}.625,{'ab'[at > 14]}\n" for at in range(30)]
    (tmp_path / "people.csv").write_text("member,email,spend,class\n" + "".join(rows))
    return tmp_path / "people.csv"


@pytest.mark.browser
@pytest.mark.parametrize(
    "command", ["som", "lvq", "classify --cv 0", "sweep lvq --clusters 2,3", "report"]
)
def test_a_page_holds_rows_on_request_and_only_the_ids_that_were_named(
    command, opened, complearn, people
):
    arguments = [*command.split(), people, "--id", "member"]
    if command == "report":
        complearn("lvq", people, "--id", 1, "--save", model := people.with_name("model.json"))
        arguments = [command, model, people]
    with opened(*arguments) as page:
        assert "holds no rows of the data" in page.inner_text("#explorer")
        assert not re.search(r'M0\d\d|@example|"nearest":', page.content())
    with opened(*arguments, "--examples", 2) as page:
        head = page.locator("#nearest thead th").all_inner_texts()
        assert head == ["Row", "Distance", "member", "class", "spend"]
        assert page.locator("#nearest tbody tr").count() == 2
        assert "@example" not in page.content()


def test_examples_are_for_the_page_alone(complearn, refusal, people):
    model = people.with_name("model.json")
    assert "--examples is for the HTML" in refusal("lvq", people, "--examples", 2, "--save", model)
    assert not model.exists()
    report = LVQClassifier(cv=0).fit(read(people)).report()
    page = complearn("classify", people, "--cv", 0, "--examples", 1, "--format", "html").out
    assert report.render("html", examples=1) == page
    with pytest.raises(InputError, match="`examples` is for the HTML"):
        report.render("json", examples=1)


def test_the_same_page_from_any_threads_and_from_python(complearn, datasets, tmp_path):
    arguments = ["som", datasets / "segment-challenge.arff", *MAP, "--method", "batch"]
    complearn(*arguments, "--threads", 1, "-o", tmp_path / "one.html")
    page = complearn(*arguments, "--threads", 2, "--format", "html").out
    assert page.encode() == (tmp_path / "one.html").read_bytes()
    som = SOM(width=6, height=4, method="batch").fit(read(arguments[1]))
    assert som.report().render("html") == page


@pytest.mark.parametrize(("rows", "attributes"), [(1_000_000, 2), (1000, 330)])
def test_a_30_by_30_map_is_under_5_megabytes(complearn, tmp_path, rows, attributes):
    values = np.random.default_rng(0).random((rows, attributes), np.float32)
    np.save(tmp_path / "rows.npy", values)
    size = ["--width", 30, "--height", 30, "--epochs", 1, "--no-stats", "--examples", 3]
    page = complearn("som", tmp_path / "rows.npy", *size, "--format", "html").out
    assert len(page.encode()) < 5_000_000
    assert "100 of 900 columns; the text report has them all" in page
    assert ("of 330 attributes that vary most" in page) == (attributes == 330)


def embedded(page):
    return json.loads(BeautifulSoup(page, "html.parser").find(id="explorer-data").string)


def test_a_column_of_many_labels_leaves_room_for_the_others_shares(complearn, tmp_path):
    rows = [f"town{at % 400},{'abc'[at % 3]},{at % 17}\n" for at in range(2000)]
    (data := tmp_path / "towns.csv").write_text("town,plan,spend\n" + "".join(rows))
    size = ["--width", 30, "--height", 30, "--epochs", 1, "--no-stats", "--nominal", "town"]
    town, plan, _ = embedded(complearn("som", data, *size, "--format", "html").out)["planes"]
    assert 100 < len(town["shares"]) < len(town["labels"])
    assert np.sum([*plan["shares"].values()], axis=0) == pytest.approx(100, abs=0.2)


def test_only_a_classifiers_own_rows_are_called_training_rows(complearn, datasets, tmp_path):
    iris, saved = datasets / "iris.arff", tmp_path / "model.json"
    commands = {
        ("classify", iris, "--cv", 0, "--save", saved): True,
        ("classify", iris, "--test", iris): True,
        ("sweep", "classify", iris, "--cv", 2, "--prototypes", "1,2"): True,
        ("report", saved, iris): False,
        ("lvq", iris): False,
    }
    for command, flattering in commands.items():
        page = complearn(*command, "--format", "html").out
        assert ("rows that the model was trained on" in page) == flattering
        assert embedded(page)["rowNoun"] == ("training row" if flattering else "row")


def test_a_sweep_names_the_setting_of_its_best_run(complearn, report, datasets):
    arguments = ["sweep", "lvq", datasets / "iris.arff", "--clusters", "2..4", "--seed", "1,2"]
    best = report(*arguments)["runs"][0]["given"]
    setting = f"clusters {best['clusters']}, seed {best['seed']}"
    assert f"<h2>The best run: {setting}</h2>" in complearn(*arguments, "--format", "html").out
    assert f"({setting})" in complearn(*arguments).out
