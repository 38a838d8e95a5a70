"""Codebooks in and out. The other packages' layouts are written out here, so none is needed."""

import io
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import references
from helpers.tables import blobs
from sklearn.base import clone

from competitive_cli import LVQ, SOM, InputError, LVQClassifier, load, read

NAMES = ["fixed acid", "CD4+", "ash"]
AS_IT_IS = ["--epochs", 0, "--scale", "none"]
ROWS = np.random.default_rng(0).normal(size=(200, 3)) * [1, 10, 100]
UNITS = np.random.default_rng(1).normal(size=(12, 3)) * [1, 10, 100]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(ROWS, columns=NAMES).to_csv("data.csv", index=False)


@pytest.fixture
def start(complearn):
    """The model that a command saves, with its rows."""

    def call(*arguments):
        code, out, err = complearn(*arguments, "--save", "m.json", "-o", "r.txt", "--assignments=-")
        assert code == 0, err
        return load("m.json"), pd.read_csv(io.StringIO(out))

    return call


def nearest(units, rows=ROWS):
    return np.linalg.norm(rows[:, None] - units, axis=2).argmin(axis=1)


def touching(points):
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    return np.argwhere((apart > 0) & (apart < 1.5)).tolist()


def cod(header, units=UNITS, label=""):
    return "".join([f"{header}\n", *(" ".join(map(str, unit)) + f"{label}\n" for unit in units)])


def write_like_r(path, units, names):
    lines = [",".join(f'"{name}"' for name in ["", *names])]
    lines += [",".join([f'"V{at + 1}"', *map(str, unit)]) for at, unit in enumerate(units)]
    Path(path).write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
@pytest.mark.parametrize(("width", "height"), [(4, 3), (3, 4), (2, 6), (12, 1)])
def test_minisoms_weights_keep_their_winners_and_neighbours(width, height, topology, start):
    weights = UNITS.reshape(width, height, 3)
    np.save("weights.npy", weights)
    model, rows = start(
        "som", "data.csv", "--start=weights.npy", f"--topology={topology}", *AS_IT_IS
    )
    x, y = np.unravel_index(nearest(UNITS), (width, height))
    assert (rows["x"] == x).all() and (rows["y"] == y).all()

    y, x = np.divmod(np.arange(12.0), width)
    if topology == "hexagonal":
        x, y = x - 0.5 * ((height - y) % 2), y * 3**0.5 / 2
    assert model.model_.lattice.neighbours().tolist() == touching(np.column_stack([x, y]))
    in_python = SOM(start=weights, topology=topology, epochs=0, scale="none")
    assert (clone(in_python).fit(ROWS).labels_ == rows["unit"]).all()


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal", "hexagonal-even"])
@pytest.mark.parametrize(("width", "height"), [(5, 4), (4, 5)])
def test_kohonens_codes_keep_their_winners_and_neighbours(width, height, topology, start):
    y, x = np.add(np.divmod(np.arange(20.0), width), 1)
    if topology != "rectangular":
        x, y = x + 0.5 * (y % 2), y * 3**0.5 / 2
    # A trained map lies in the data much as it does on its lattice.
    codes = np.column_stack([x - 3, y - 3, x - y]) * 20 + np.resize(UNITS, (20, 3)) / 50
    write_like_r("codes.csv", codes, ["fixed.acid", "CD4.", "ash"])
    flags = ["--width", width, "--topology", topology, *AS_IT_IS]
    model, rows = start("som", "data.csv", "--start", "codes.csv", *flags)
    assert (rows["unit"] == nearest(codes)).all()
    assert model.model_.lattice.neighbours().tolist() == touching(np.column_stack([x, y]))


@pytest.mark.parametrize("form", ["kohonen.csv", "minisom.npy"])
def test_a_programs_own_form_settles_its_scale_and_hexagons(form, start, complearn):
    """These units are no trained map, so their numbers show nothing."""
    write_like_r("kohonen.csv", UNITS[:6], NAMES)
    np.save("minisom.npy", UNITS[:6].reshape(2, 3, 3).swapaxes(0, 1))
    command = [
        "som",
        "data.csv",
        "--start",
        form,
        "--width=3",
        "--topology=hexagonal",
        "--epochs=0",
    ]
    model, rows = start(*command)
    assert (rows["unit"] == nearest(UNITS[:6])).all() and model.model_.lattice.even_shifted
    assert "unscaled, as in other programs" in complearn(*command, "-o", "r.json").err
    assert complearn("check", "r.json").code == 0
    assert start(*command, "--scale=auto")[0].model_.options.scale == "auto"
    assert start(*command[:-1])[0].model_.options.scale == "auto"


@pytest.mark.filterwarnings("ignore:SOM_PAK shifts")
@pytest.mark.parametrize("extension", ["csv", "npy", "cod"])
@pytest.mark.parametrize("topology", ["hexagonal", "hexagonal-even"])
@pytest.mark.parametrize("scale", ["none", "auto"])
def test_a_trained_map_shows_its_scale_and_hexagons(scale, topology, extension, start):
    draws = np.random.default_rng(3).normal(size=(1000, 2))
    np.save("rows.npy", np.column_stack([draws * [9, 7], ROWS[:, 0].repeat(5)]))
    shape = ["--width=6", "--height=5", f"--topology={topology}", "--method=batch"]
    old, old_rows = start("som", "rows.npy", *shape, "--scale", scale, "--final-sigma=0.5")
    old.export(path := f"codes.{extension}")
    flags = ["--start", path, "--width=6", "--topology=hexagonal", "--epochs=0"]
    new, new_rows = start("som", "rows.npy", *flags)
    assert (new_rows["unit"] == old_rows["unit"]).all() and new.model_.lattice == old.model_.lattice


@pytest.mark.filterwarnings("error")
def test_units_in_no_order_keep_the_lattice_that_was_asked_for():
    rows = ROWS / ROWS.std(axis=0)
    for seed in range(40):
        units = np.random.default_rng(seed).permutation(rows)[:20]
        som = SOM(start=units, width=5, topology="hexagonal", epochs=0, scale="none").fit(rows)
        assert som.model_.options.topology == "hexagonal"


def test_a_codebook_in_other_units_or_with_its_sides_swapped_is_noted(start, complearn):
    start("som", "data.csv", "--width=7", "--height=4", "--method=batch", "--scale=none")
    complearn("export", "m.json", "-o", "codes.csv")
    flags = ["--start", "codes.csv", *AS_IT_IS]
    assert complearn("som", "data.csv", *flags, "--width=7").err == ""
    assert "with --width 7 --height 4" in complearn("som", "data.csv", *flags, "--width=4").err
    pd.DataFrame(ROWS + 1000, columns=NAMES).to_csv("raw.csv", index=False)
    assert "may be in other units" in complearn("som", "raw.csv", *flags, "--width=7").err


def test_a_cod_file_gives_its_lattice(start):
    Path("map").write_text("# made up\n" + cod("3 hexa 3 4 bubble", label=" 7 label"))
    model, rows = start("som", "data.csv", "--start", "map", *AS_IT_IS)
    assert (rows["unit"] == nearest(UNITS)).all() and (model.cluster_centers_ == UNITS).all()
    apart = references.lattice_distances(3, 4, hexagonal=True)
    assert model.model_.lattice.neighbours().tolist() == np.argwhere(np.isclose(apart, 1)).tolist()


FRAME = pd.DataFrame(UNITS, columns=NAMES)
WRITERS = {
    "pandas": FRAME.to_csv,
    "sampled index": FRAME.set_axis(range(90, 30, -5)).to_csv,
    "named index": FRAME.rename_axis("unit").to_csv,
    "unnamed": pd.DataFrame(UNITS).to_csv,
    "unnamed, no index": lambda path: pd.DataFrame(UNITS).to_csv(path, index=False),
    "no header": lambda path: np.savetxt(path, UNITS),
    "turned": lambda path: FRAME[NAMES[::-1]].to_csv(path, index=False, sep=";", decimal=","),
    "labelled": FRAME.assign(vintage="Barolo").to_csv,
    "R, unnamed": lambda path: write_like_r(path, UNITS, ["V1", "V2", "V3"]),
    "R, turned": lambda path: write_like_r(path, UNITS[:, ::-1], ["ash", "CD4.", "fixed.acid"]),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_tables_as_programs_write_them(writer, start):
    WRITERS[writer]("codes.csv")
    model, _ = start("lvq", "data.csv", "--start", "codes.csv", *AS_IT_IS)
    assert (model.cluster_centers_ == UNITS).all()


def test_python_takes_frames_and_lists_and_goes_on():
    data = read("data.csv")
    for given in FRAME[NAMES[::-1]], UNITS.tolist(), UNITS:
        som = SOM(start=given, height=3, epochs=0, scale="none").fit(data)
        assert (som.cluster_centers_ == UNITS).all() and som.model_.lattice[:2] == (4, 3)
    before = som.score(data)
    assert som.set_params(epochs=None).partial_fit(data).score(data) > before
    with pytest.raises(InputError, match="no lattice; give `width`"):
        SOM(start=UNITS).fit(data)
    for given in [[1, 2], [3]], UNITS[0], 5, UNITS[:0]:
        with pytest.raises(InputError, match="the codebook"):
            LVQ(start=given).fit(data)


def awkward(rows=300):
    draws = np.random.default_rng(2)
    columns = {
        "=spend": draws.lognormal(3, 2, rows),
        "CD4+": np.append(draws.normal(size=rows - 1), 1e6),
        "CD4-": draws.normal(size=rows) * 300,
        "home, town": draws.choice(["Bad Ems", "Aue", "Zürich"], rows),
        "member": draws.choice(["yes", "no"], rows, p=[0.3, 0.7]),
        "class": draws.choice([*"abc"], rows),
    }
    return pd.DataFrame(columns)


TABLES = {
    "awkward": (awkward(), ["--transform", "CD4-=asinh", "--weight", "class=2"]),
    "angles": (awkward(), ["--distance", "cosine", "--weight", "member=3"]),
    "spectra": (pd.DataFrame(ROWS, columns=["400", "402.50", "405"]), ["--header"]),
    "words": (pd.DataFrame({"a": ["red fox", "blue fox", "red hen"] * 9}), ["--text", "a"]),
}


@pytest.mark.parametrize("extension", ["csv", "npy", "cod"])
@pytest.mark.parametrize("name", TABLES)
def test_what_is_exported_comes_back(name, extension, start, complearn):
    table, flags = TABLES[name]
    table.to_csv("data.csv", index=False)
    shape = ["--width", 3, "--height", 1 if name == "words" else 4, "--topology", "hexagonal"]
    old, old_rows = start("som", "data.csv", *flags, *shape, "--epochs", 8)
    path = f"codes.{extension}"
    assert complearn("export", "m.json", "-o", path) == (0, "", "")
    old.export(again := Path(f"again.{extension}"))
    assert again.read_bytes() == Path(path).read_bytes()

    shape = [] if extension == "cod" else shape
    new, new_rows = start("som", "data.csv", *flags, *shape, "--start", path, "--epochs", 0)
    np.testing.assert_allclose(new.model_.weights, old.model_.weights, atol=1e-12)
    assert new.model_.lattice == old.model_.lattice
    pd.testing.assert_frame_equal(new_rows, old_rows, atol=1e-6)
    assert "codes" not in Path("m.json").read_text("utf-8")


def test_an_export_is_in_the_datas_units_and_its_names_stay_text(start, complearn):
    awkward().to_csv("data.csv", index=False)
    model, _ = start("lvq", "data.csv", "--clusters", 3)
    found = pd.read_csv(io.StringIO(complearn("export", "m.json").out))
    towns = [f"home, town={town}" for town in ("Aue", "Bad Ems", "Zürich")]
    assert list(found) == ["'=spend", "CD4+", "CD4-", *towns, "member=yes"]
    np.testing.assert_allclose(found, model.cluster_centers_, 1e-14)


@pytest.mark.filterwarnings("ignore:the codebook lies far")
def test_labels_may_be_given_as_they_are_or_by_either_share():
    table = awkward().drop(columns="class")
    units = table.drop_duplicates(["home, town", "member"]).assign(**{"CD4+": 1e4})
    dummies = pd.get_dummies(units, dtype=float)
    expected = dummies.drop(columns="member_no").to_numpy()
    for given in units, dummies, dummies.drop(columns="member_yes").iloc[:, ::-1]:
        som = SOM(start=given, width=3, epochs=0, scale="auto").fit(table)
        # Rows are clipped far below that value, and the units are not.
        np.testing.assert_allclose(som.cluster_centers_, expected, atol=1e-9)
    with pytest.raises(InputError, match="unit 0 of the codebook has none of the data's labels"):
        SOM(start=units.assign(member="maybe")).fit(table)


def test_even_hexagons_are_mirrored_for_som_pak(start, complearn):
    old, old_rows = start("som", "data.csv", "--size=20", "--topology=hexagonal-even", "--epochs=5")
    assert json.loads(Path("m.json").read_text())["version"] == 4
    assert "mirrored" in complearn("export", "m.json", "-o", "map.cod").err
    new, new_rows = start("som", "data.csv", "--start", "map.cod", "--epochs", 0)
    errors = [each.report(read("data.csv"))["quality"]["topographic_error"] for each in (old, new)]
    assert errors[0] == errors[1] and new.model_.lattice == old.model_.lattice
    assert (new_rows["unit"] == old_rows["unit"]).all()
    start("som", "data.csv", "--start", "map.cod", "--topology", "hexagonal-even")
    # What another program finds in the file.
    theirs = read("map.cod").values.reshape(*old.model_.lattice[1::-1], 3)
    assert (theirs[:, ::-1].reshape(-1, 3) == old.cluster_centers_).all()


def test_a_classifiers_prototypes_have_their_class(datasets):
    classifier = LVQClassifier().fit(read(datasets / "iris.arff"))
    for path in "codes.csv", "codes.cod":
        classifier.export(path)
        assert (read(path).values[:, :4] == classifier.prototypes_).all()
        assert read(path).cells(4) == classifier.prototype_classes_.tolist()


@pytest.mark.parametrize("sigmas", [(1, 1, 1), (4, 2, 1)])
def test_training_on_is_the_batch_rule(sigmas):
    units = UNITS
    for sigma in sigmas:
        pulls = references.pulls(references.lattice_distances(4, 3), sigma)[:, nearest(units)]
        units = pulls @ ROWS / pulls.sum(axis=1, keepdims=True)
    first = sigmas[0] if sigmas[0] > 1 else None
    som = SOM(start=UNITS, width=4, scale="none", sigma=first, final_sigma=1, epochs=3)
    np.testing.assert_allclose(som.fit(ROWS).cluster_centers_, units)


def test_a_codebook_is_merged_checked_and_gone_on_from(complearn, report):
    rows, members = blobs(3)
    np.save("rows.npy", rows)
    np.save("codes.npy", rows[::5])
    flags = ["--start", "codes.npy", "--width", 6, "--clusters", 3, "--stability", 2, *AS_IT_IS]
    assert complearn("som", "rows.npy", *flags, "--save", "m.json", "-o", "r.json") == (0, "", "")
    assert (load("m.json").predict(rows) == members).all()
    assert complearn("check", "r.json").code == 0
    assert report("som", "rows.npy", "--start", "m.json")["start"]["kept"] == 1


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def csv(frame):
    return frame.to_csv(index=False)


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("", [], "the file is empty"),
        (csv(FRAME[:0]), [], "has no units"),
        (csv(FRAME)[:-25], [], "line 13: expected 3 cells and found 2; correct the codebook"),
        (csv(FRAME[NAMES[:2]]), [], "has no column 'ash'"),
        (csv(FRAME.rename(columns={"ash": "ashes"})), [], "did you mean 'ashes'?"),
        (csv(FRAME.assign(hue=0.5)), [], "column 'hue' is not among those to train on"),
        (csv(FRAME.assign(ash="high")), [], "column 'ash' must hold numbers"),
        (csv(FRAME.replace(UNITS[2, 1], np.nan)), [], "unit 2 of the codebook has no value"),
        (csv(FRAME * 1e200), [], "too large a value"),
        (csv(FRAME), [], "12 units and no lattice; give --width"),
        (csv(FRAME), ["--width", 5], "do not make a map of --width 5"),
        (csv(FRAME), ["--width", 4, "--height", 4], "do not make a map of --width 4 --height 4"),
        (csv(FRAME), ["--width", 4, "--topology=hexagonal", "--toroidal"], "an even --height"),
        (npy(UNITS[:, :2]), [], "has 2 numbers, and a row of the data has 3"),
        (npy(UNITS[0]), [], "shape is (3,)"),
        (npy(UNITS)[:-1], [], "is damaged"),
        (npy(UNITS.astype(object)), [], "holds Python objects"),
        (npy(UNITS.reshape(4, 3, 3)), ["--width", 3], "gives --width 4, not 3"),
        (cod("3 rect 4 4 bubble"), [], "has 16 units, and the file has 12"),
        (cod("3 rect 4"), [], "line 1: the header lacks"),
        (cod("4 rect 4 3 bubble"), [], "line 2: expected 4 components"),
        (cod("3 rect 4 3 bubble"), ["--topology", "hexagonal"], "gives --topology rectangular"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_a_codebook_that_is_damaged_or_does_not_fit(content, flags, expected, refusal):
    Path("codes").write_bytes(content if isinstance(content, bytes) else content.encode())
    message = refusal("som", "data.csv", "--start", "codes", *flags)
    assert message.startswith("complearn: codes") and expected in message


@pytest.mark.parametrize(
    "flags",
    ["--init pca", "--size 12", "--method online", "--learning-rate 0.1", "--epochs 0 --sigma 2"],
)
def test_options_that_a_codebook_leaves_no_use_for(flags, refusal):
    Path("map.cod").write_text(cod("3 rect 4 3 bubble"))
    assert flags.split()[-2] in refusal("som", "data.csv", "--start", "map.cod", *flags.split())


def test_export_spares_its_model_and_knows_its_formats(start, refusal):
    start("lvq", "data.csv")
    assert "is also an input" in refusal("export", "m.json", "-o", "m.json")
    assert ".csv, .npy or .cod" in refusal("export", "m.json", "-o", "codes.xlsx")
    assert not Path("codes.xlsx").exists()


@pytest.mark.parametrize("kind", ["csv", "cod", "npy"])
def test_no_damage_is_a_bug(kind, complearn):
    whole = {"csv": FRAME.to_csv().encode(), "cod": cod("3 hexa 4 3").encode(), "npy": npy(UNITS)}
    draws, codes = random.Random(0), set()
    for _ in range(60):
        content = bytearray(whole[kind])
        at = draws.randrange(draws.choice([20, 130, len(content)]))
        content[at : at + draws.choice([0, 1, 9, 999])] = draws.choices(b"09,. \n\xffx-e#", k=1)
        Path("codes").write_bytes(content)
        code, _, err = complearn("som", "data.csv", "--start", "codes", "--width", 4, *AS_IT_IS)
        assert code == 0 or err.count("\n") == 1
        codes.add(code)
    assert codes <= {0, 2}
