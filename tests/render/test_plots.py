import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from helpers.awkward import LABELS, NAMES, write_awkward
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from competitive_cli import LVQ, SOM, InputError, LVQClassifier, load, read
from competitive_cli.__main__ import run
from competitive_cli.analysis.units import umatrix
from competitive_cli.options.plotting import KINDS
from competitive_cli.render.colours import DISTINCT
from competitive_cli.render.plots import kinds_for

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

SUBJECTS = ["call for papers workshop deadline", "phd position university vacancy"]
OF_CLUSTERINGS = "tree heatmap sammon labels"
FITTING = {
    "map": "umatrix hits components classes clusters codes projection training " + OF_CLUSTERINGS,
    "network": "hits classes codes projection training " + OF_CLUSTERINGS,
    "classifier": "codes projection relevances confusion roc matrix training",
    "text": "codes projection words confusion roc training",
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """For each sort of model, its file and its data."""
    folder = tmp_path_factory.mktemp("models")
    awkward, text = write_awkward(folder / "awkward.csv"), folder / "text.csv"
    lines = [f"{SUBJECTS[row % 2]} note{row},{('cfp', 'job')[row % 2]}\n" for row in range(20)]
    text.write_text("subject,class\n" + "".join(lines))
    trainings = {
        "map": (awkward, "som --width 4 --height 4 --clusters 3 --topology hexagonal --toroidal"),
        "network": (awkward, "lvq --clusters 3"),
        "classifier": (awkward, "classify --algorithm gmlvq --cv 0"),
        "text": (text, "classify --algorithm lvq1 --text subject --cv 0"),
    }
    for name, (data, words) in trainings.items():
        files = [data, "--save", folder / f"{name}.json", "-o", folder / "report.txt"]
        assert run([*words.split(), *map(str, files)]) == 0
    return {name: (folder / f"{name}.json", data) for name, (data, _) in trainings.items()}


@pytest.fixture(scope="module")
def iris_map():
    from conftest import DATASETS

    return SOM(width=4, height=3).fit(read(DATASETS / "iris.arff"))


def texts(artist):
    return [text.get_text() for text in artist.findobj(Text) if text.get_text()]


def svg_texts(content):
    return [node.text for node in ElementTree.fromstring(content).findall(".//{*}text")]


@pytest.mark.parametrize(
    ("sort", "kind"), [(sort, kind) for sort, kinds in FITTING.items() for kind in kinds.split()]
)
def test_each_kind_has_a_title_and_all_lies_inside_the_picture(saved, sort, kind):
    model, data = saved[sort]
    figure = load(model).plot(kind, read(data))
    assert isinstance(figure, Figure) and figure.get_suptitle()
    assert len(svg_texts(figure.as_bytes("svg"))) > 3
    drawn, whole = figure.get_tightbbox(), figure.bbox_inches
    assert whole.contains(*drawn.p0) and whole.contains(*drawn.p1)


@pytest.mark.parametrize("sort", FITTING)
def test_a_kind_that_does_not_fit_is_refused_with_those_that_do(saved, refusal, tmp_path, sort):
    fitting = FITTING[sort].split()
    for kind in set(KINDS) - set(fitting):
        line = refusal("plot", *saved[sort], "--kind", kind, "-o", tmp_path / "x.png")
        assert f"--kind {kind} needs" in line and line.endswith(", ".join(fitting) + "\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--kind hits --attribute colour", "--attribute is for --kind components, codes"),
        ("--embedding tsne", "--embedding is for --kind projection, not umatrix"),
        ("--kind umatrix --top 3", "--top is for"),
        ("--kind hits --seed 1", "--seed is for"),
        ("--kind hits --test other.csv", "--test is for --kind projection"),
        ("--kind codes --top 2 --attribute colour", "give one"),
        ("--kind projection --embedding learned", "use pca or tsne"),
        ("--kind components --attribute color", "did you mean 'colour'"),
        ("--kind codes --attribute class", "does not use 'class'"),
        ("--kind pie", "--kind must be umatrix, hits"),
        ("-o x.jpg", "must end in .png, .svg or .pdf"),
        ("--kind projection --test x.png", "is also an input"),
    ],
)
def test_options_that_do_not_apply_are_refused(saved, refusal, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    output = [] if words.startswith("-o") else ["-o", "x.png"]
    assert cause in refusal("plot", *saved["map"], *output, *words.split())
    assert not list(tmp_path.iterdir())


def test_a_picture_is_not_sent_to_a_terminal(saved, refusal, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "name a file" in refusal("plot", *saved["map"])


def test_a_report_is_not_written_under_a_pictures_name(refusal, datasets, tmp_path):
    outputs = ["--save", tmp_path / "map.json", "-o", tmp_path / "map.PNG"]
    assert "complearn plot" in refusal("som", datasets / "iris.arff", *outputs)
    assert not list(tmp_path.iterdir())


def test_data_is_needed_only_by_kinds_that_show_rows(saved, complearn, refusal, datasets):
    model, _ = saved["map"]
    assert "U-matrix" in svg_texts(complearn("plot", model, "--format", "svg").out)
    assert "give the data too" in refusal("plot", model, "--kind", "hits", "--format", "svg")
    assert "needs a column" in refusal("plot", model, datasets / "iris.arff", "--format", "svg")


def test_kinds_that_need_classes_say_so_when_the_rows_have_none(saved, refusal, tmp_path):
    (tmp_path / "new.csv").write_text("subject\ncall for papers\nphd position\n")
    arguments = ["--kind", "confusion", "--format", "svg"]
    line = refusal("plot", saved["text"][0], tmp_path / "new.csv", *arguments)
    assert "needs rows with a known class, in a column 'class'" in line


def test_names_stay_text(saved, complearn):
    def drawn(kind):
        code, out, err = complearn("plot", *saved["map"], "--kind", kind, "--format", "svg")
        assert (code, err) == (0, "") and "<script" not in out and "<img" not in out
        return svg_texts(out)

    titles = drawn("components")
    assert set(NAMES[:3]) <= set(titles)
    assert any(title.startswith("long") and title.endswith("end") for title in titles)
    assert {"$y$", "_hidden\\x01", LABELS[3]} <= set(drawn("classes"))


def test_bytes_are_the_same_whatever_the_run_and_the_users_settings(saved, tmp_path):
    (tmp_path / "matplotlibrc").write_text(
        "text.usetex: True\nfont.size: 30\nsavefig.bbox: tight\nsvg.fonttype: path\nnonsense: 1\n"
    )
    arguments = ["plot", *map(str, saved["map"]), "--kind", "components", "-o"]
    forms = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
    script = (
        "import sys; from competitive_cli.__main__ import run\n"
        f"for form in {list(forms)}: assert run({arguments} + ['other.' + form]) == 0\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    environment = os.environ | {"MPLBACKEND": "nonsense", "SOURCE_DATE_EPOCH": "1"}
    other = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (other.returncode, other.stderr) == (0, b"")
    for form, start in forms.items():
        assert run([*arguments, str(tmp_path / f"first.{form}")]) == 0
        content = (tmp_path / f"first.{form}").read_bytes()
        assert content.startswith(start) and content == (tmp_path / f"other.{form}").read_bytes()
        assert matplotlib.__version__.encode() not in content and b"Date" not in content


def test_python_gives_the_commands_picture_and_leaves_settings_alone(saved, complearn, tmp_path):
    model, data = saved["network"]
    complearn("plot", model, data, "--kind", "classes", "--title", "$5", "-o", tmp_path / "a.png")
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True}):
        figure = load(model).plot("classes", read(data), title="$5")
        figure.savefig(tmp_path / "b.png")
        assert matplotlib.rcParams["font.size"] == 30
    assert figure.get_suptitle() == "$5"
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_python_errors_name_keywords(iris_map):
    with pytest.raises(InputError, match="`attributes` is for `kind` components"):
        iris_map.plot("hits", attributes=["petalwidth"])
    with pytest.raises(TypeError, match="colour"):
        iris_map.plot("hits", colour="red")


def test_umatrix_colours_each_cell_by_its_height(iris_map):
    model = iris_map.model_
    cells = iris_map.plot("umatrix").axes[0].collections[0]
    assert cells.get_offsets().tolist() == model.codebook.lattice.positions().tolist()
    heights = umatrix(model.codebook.weights, model.codebook.lattice, model.space)
    lightness = cells.get_facecolors()[:, :3] @ (0.299, 0.587, 0.114)
    assert (np.diff(lightness[heights.argsort()]) <= 0).all() and np.ptp(lightness) > 0.7


def test_hits_are_the_reports(iris_map):
    written = {t.get_position(): int(t.get_text()) for t in iris_map.plot("hits").axes[0].texts}
    hits = iris_map.report()["map"]["hits"]
    assert written == {(x, y): n for y, line in enumerate(hits) for x, n in enumerate(line) if n}


def test_a_pie_has_a_slice_for_each_class_of_its_rows(iris_map):
    report = iris_map.report()
    colours = dict(zip(DISTINCT, report["classes"]["labels"], strict=False))
    pies = iris_map.plot("classes").axes[0].collections[2]
    found = {}
    for (x, y), colour in zip(pies.get_offsets(), pies.get_facecolors(), strict=True):
        found.setdefault(int(x + 4 * y), []).append(colours[to_hex(colour)])
    counts = np.transpose(report["classes"]["counts"])
    labels = np.array(report["classes"]["labels"])
    assert found == {unit: labels[won > 0].tolist() for unit, won in enumerate(counts) if won.any()}


def test_components_are_those_asked_for_in_the_datas_units(iris_map):
    figure = iris_map.plot("components", attributes=["petalwidth", "sepallength"])
    assert [axes.get_title("left") for axes in figure.axes[::2]] == ["petalwidth", "sepallength"]
    for bar, column in zip(figure.axes[1::2], (3, 0), strict=True):
        values = iris_map.cluster_centers_[:, column]
        assert bar.get_xlim() == pytest.approx((values.min(), values.max()))


def test_of_many_attributes_some_are_shown_and_the_picture_says_so():
    som = SOM(width=3, height=3).fit(np.random.default_rng(0).normal(size=(30, 200)))
    assert "The 4 of 200 attributes that vary most" in " ".join(
        texts(som.plot("components", top=4))[-2].split()
    )
    assert "column1" in texts(som.plot("codes", top=200))


def test_many_classes_are_written_on_the_map_and_the_rarest_pooled():
    import pandas

    frame = pandas.DataFrame({"x": np.arange(40.0).repeat(2)})
    frame["class"] = [f"kind {at:02}" for at in np.arange(40).repeat(2)]
    axes = SOM(width=40, height=1, method="batch").fit(frame).plot("classes").axes[0]
    assert {"1: kind 00", "32: kind 31", "33: 8 others"} <= set(texts(axes))
    assert {text.get_text() for text in axes.texts} >= {"1", "33"}


def test_projection_shows_every_training_row_test_row_and_prototype():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    lvq = LVQ(n_clusters=3, scale="none").fit(rows[:40])
    axes = lvq.plot("projection", test=rows[40:]).axes[0]
    train, test, centres = (np.asarray(marks.get_offsets()) for marks in axes.collections)
    for drawn, given in ((train, rows[:40]), (test, rows[40:]), (centres, lvq.cluster_centers_)):
        # Two attributes are only turned about their mean.
        radii = np.hypot(*(given - rows[:40].mean(axis=0)).T)
        assert np.sort(np.hypot(*drawn.T)) == pytest.approx(np.sort(radii))


def test_the_learned_space_parts_classes_that_pca_mixes():
    random = np.random.default_rng(0)
    classes = np.arange(80) % 2
    rows = np.column_stack([random.normal(size=(80, 3)) * 3, classes + random.normal(0, 0.05, 80)])
    classifier = LVQClassifier(algorithm="gmlvq", scale="none", prototypes=1).fit(rows, classes)

    def parting(**options):
        dots = classifier.plot("projection", **options).axes[0].collections[0]
        blue = [to_hex(colour) == DISTINCT[0] for colour in dots.get_facecolors()]
        return max(abs(np.corrcoef(axis, blue)[0, 1]) for axis in dots.get_offsets().T)

    assert parting() > 0.8 and parting(embedding="pca") < 0.4


def test_classifier_pictures_hold_the_reports_numbers(saved, report):
    model, data = saved["classifier"]
    figures = report("report", model, data)
    bars = load(model).plot("relevances").axes[0].patches
    shares = sorted(figures["relevances"].values(), reverse=True)
    assert [bar.get_width() for bar in bars] == pytest.approx(shares)

    model, data = saved["text"]
    panels = load(model).plot("words", top=3).axes
    for axes, prototype in zip(panels, report("report", model, data)["prototypes"], strict=True):
        assert axes.get_title("left") == f"Class {prototype['class']}"
        assert [t.get_text() for t in axes.get_yticklabels()] == list(prototype["words"])[:3]


def test_the_roc_curve_ends_in_its_corners_and_names_its_area(datasets):
    fitted = LVQClassifier().fit(rows := read(datasets / "diabetes.arff"))
    axes = fitted.plot("roc").axes[0]
    assert axes.lines[1].get_xydata()[[0, -1]].tolist() == [[0, 0], [1, 1]]
    area = fitted.report(rows)["evaluation"]["auc"]
    names = [
        text.get_text() for text in axes.figure.findobj(lambda part: hasattr(part, "get_text"))
    ]
    assert f"tested_positive, AUC {area:.3f}" in names


@pytest.mark.parametrize("algorithm", ["celvq", "grlvq", "gmlvq", "lgmlvq"])
def test_the_matrix_is_drawn_with_its_eigenvalues(algorithm, datasets):
    fitted = LVQClassifier(algorithm=algorithm).fit(read(datasets / "iris.arff"))
    prototypes = fitted.model_.prototypes
    maps = np.diag(prototypes.metric) if algorithm == "grlvq" else prototypes.metric
    maps = prototypes.stretches.factors[:, :, None] * maps if prototypes.stretches else maps
    matrix = sum(each.T @ each for each in maps.reshape(-1, 4, 4))
    bars = [bar.get_height() for bar in fitted.plot("matrix").axes[-1].patches]
    assert bars == pytest.approx(np.linalg.eigvalsh(matrix)[::-1] / matrix.trace())


def test_confusion_has_true_classes_down_and_predicted_across(saved, tmp_path):
    (tmp_path / "wrong.csv").write_text("subject,class\n" + f"{SUBJECTS[1]},cfp\n" * 3)
    axes = load(saved["text"][0]).plot("confusion", read(tmp_path / "wrong.csv")).axes[0]
    assert [(t.get_position(), t.get_text()) for t in axes.texts] == [((1.5, 0.5), "3")]
    assert [t.get_text() for t in axes.get_yticklabels()] == ["cfp", "job"]
    assert axes.get_ylabel() == "True class"


def test_training_draws_the_history(iris_map):
    line = iris_map.plot("training").axes[0].lines[0]
    assert list(map(tuple, line.get_xydata())) == list(iris_map.model_.history)


@pytest.mark.parametrize(
    "rows", [[[1.0], [1.0]], [[1e300, np.nan], [-1e300, 0], [np.nan, np.nan]]], ids=["same", "vast"]
)
def test_degenerate_data_still_draws(rows):
    som = SOM(width=2, height=1).fit(np.array(rows))
    for kind in kinds_for(som.model_):
        assert som.plot(kind).as_bytes("svg").startswith(b"<?xml")


@pytest.mark.parametrize(("far", "embedding"), [("1e200", "pca"), ("-1e30", "tsne")])
def test_a_row_too_far_out_to_draw_is_named(far, embedding, complearn, refusal, tmp_path):
    near, data, model = (tmp_path / name for name in ("near.csv", "far.csv", "model.json"))
    near.write_text("a,b\n1,2\n2,3\n5,1\n6,2\n")
    data.write_text(f"{near.read_text()}3,{far}\n")
    complearn("lvq", near, "--scale", "range", "--save", model)
    picture = tmp_path / "rows.png"
    message = refusal("plot", model, data, "--embedding", embedding, "-o", picture)
    assert "row 5, column 'b': the number is too far out" in message and not picture.exists()


def test_planes_too_large_for_a_colour_bar_are_refused():
    som = SOM(scale="range", epochs=5).fit([[1.7e308, 1], [-1.7e308, 2], [0, 3]] * 3)
    with pytest.raises(InputError, match="'column1' are too large to draw"):
        som.plot("components")
    assert "column2" in texts(som.plot("components", attributes=["column2"]))


@pytest.mark.parametrize("folder", [".", "settings"])
def test_a_matplotlibrc_is_not_even_read(folder, saved, tmp_path):
    (tmp_path / "settings").mkdir()
    (tmp_path / folder / "matplotlibrc").write_text("# Größe\nfont.size: 30\n", "latin-1")
    command = [sys.executable, "-m", "competitive_cli", "plot", saved["map"][0], "-o", "map.svg"]
    environment = os.environ | {"MATPLOTLIBRC": str(tmp_path / "settings")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and (tmp_path / "map.svg").exists()
