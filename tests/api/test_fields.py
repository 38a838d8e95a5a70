"""Maps of gridded fields and of curves: their scale, their models, and their rows in time."""

import csv
import io
import json
from collections import Counter
from itertools import pairwise

import dask.array
import numpy as np
import pytest
import xarray as xr
from helpers import TESTS
from hypothesis import given
from hypothesis import strategies as st
from made_up_lab import pressure, write_spectra
from sklearn.metrics import adjusted_rand_score

from competitive_cli import LVQ, SOM, LVQClassifier, load, read
from competitive_cli.data.field import Field

pytestmark = pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")

FIELD, REGIMES = pressure(400, step=10)
MAP = ["--width", 2, "--height", 2, "--method", "batch"]


def som(**keywords):
    return SOM(width=2, height=2, method="batch", **keywords)


@pytest.fixture
def written(tmp_path):
    def write(field=FIELD, name="field.nc"):
        field.to_netcdf(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def model(written, tmp_path, report):
    report("som", written(), *MAP, "--save", tmp_path / "model.json")
    return tmp_path / "model.json"


def clusters_of(outcome):
    assert outcome.code == 0, outcome.err
    return [int(row["cluster"]) for row in csv.DictReader(io.StringIO(outcome.out))]


@pytest.mark.parametrize(("distance", "power"), [("euclidean", 2), ("manhattan", 1)])
def test_distances_are_those_of_the_field_weighted_by_area(distance, power):
    fitted = som(distance=distance).fit(FIELD)
    gaps = np.abs(FIELD.values[:, None] - fitted.model_.fields) ** power
    areas = np.cos(np.radians(FIELD.lat.values))[:, None]
    expected = np.nansum(gaps * areas, axis=(2, 3)) ** (1 / power)
    half_range = float((FIELD.max("time") - FIELD.min("time")).max()) / 2
    assert fitted.transform(FIELD) == pytest.approx(expected / half_range, rel=1e-5)
    assert adjusted_rand_score(REGIMES, fitted.labels_) > 0.99


def test_other_scales_stay_as_they_are():
    cells = FIELD.stack(cell=("lat", "lon")).dropna("cell")
    areas = np.cos(np.radians(cells.lat.values))
    assert (som(scale="none").fit(FIELD).model_.encoding.spreads == 1).all()
    spreads = som(scale="zscore").fit(FIELD).model_.encoding.spreads
    assert spreads == pytest.approx(cells.values.std(axis=0) / areas**0.5, rel=1e-4)


def test_a_pole_and_a_constant_cell_do_not_set_the_scale():
    field = FIELD.assign_coords(lat=np.linspace(90, -90, FIELD.sizes["lat"])).copy()
    field[:, 2, 2] = 1e6
    fitted = som().fit(field)
    assert fitted.model_.fields[:, 2, 2] == pytest.approx(1e6)
    assert (
        fitted.model_.encoding.spreads.min() < 20
        and np.abs(fitted.model_.fields[:, 0, -1]).max() < 20
    )


def test_the_model_remembers_the_grid_and_its_mask(model):
    loaded = load(model).model_
    assert json.loads(model.read_text())["version"] == 4
    assert [axis.values for axis in loaded.roles.field.axes] == [
        (*FIELD.lat.values,),
        (*FIELD.lon.values,),
    ]
    assert (np.isnan(loaded.fields) == np.isnan(FIELD.values[0])).all()
    assert np.array_equal(loaded.fields, som().fit(FIELD).model_.fields, equal_nan=True)


def test_new_rows_are_matched_by_coordinates_or_by_place(model, written, tmp_path, complearn):
    expected = som().fit(FIELD).labels_.tolist()
    turned = FIELD[:, ::-1].transpose("lon", "time", "lat")
    wider = FIELD.reindex(lon=[*FIELD.lon.values, 99], fill_value=5)
    np.save(bare := tmp_path / "bare.npy", FIELD.values)
    both = xr.Dataset({"other": -FIELD, "slp": FIELD})
    for path in bare, written(turned, "1.nc"), written(wider, "2.nc"), written(both, "3.nc"):
        assert clusters_of(complearn("predict", model, path)) == expected
    flat, masked = FIELD.values.reshape(len(FIELD), -1), np.ma.masked_invalid(FIELD.values)
    for X in turned, FIELD.to_dataset(), FIELD.values, flat, masked, read(bare):
        assert load(model).predict(X).tolist() == expected


def test_longitudes_from_0_to_360_and_rounded_latitudes_are_the_same_grid(
    model, written, complearn
):
    expected = som().fit(FIELD).labels_.tolist()
    eastward = FIELD.assign_coords(lon=FIELD.lon % 360, lat=FIELD.lat + 3e-5).sortby("lon")
    cyclic = FIELD.reindex(lon=[*FIELD.lon.values, 360], fill_value=99)
    for field in eastward, cyclic:
        assert clusters_of(complearn("predict", model, written(field))) == expected
        assert load(model).predict(field).tolist() == expected
    fitted = som().fit(eastward)
    assert fitted.predict(FIELD).tolist() == fitted.labels_.tolist()
    with pytest.raises(ValueError, match="regrid"):
        fitted.predict(FIELD.assign_coords(lon=FIELD.lon + 0.01))


def test_files_of_other_fields_do_not_join_unnoticed(written, tmp_path, complearn, refusal):
    first = written(FIELD.expand_dims(level=[500], axis=1), "first.nc")
    lower = FIELD.assign_coords(level=850)
    for other, warning in [
        (FIELD.rename("zg"), "its variable is 'zg', and an earlier file's is 'slp'"),
        (FIELD.assign_attrs(units="Pa"), "its unit is 'Pa', and an earlier file's is 'hPa'"),
        (lower, "its level is '850', and an earlier file's is '500'"),
    ]:
        assert warning in complearn("inspect", first, written(other)).err
    complearn("som", first, *MAP, "--save", model := tmp_path / "model.json")
    said = complearn("predict", model, written(lower)).err
    assert "its level is '850', and the model's is '500'" in said
    message = refusal("som", first, written(FIELD[:, 1:]))
    assert "its grid, 5 x 10 (lat 65 to 25, lon -60 to 30), is not the first file's" in message
    np.save(one := tmp_path / "a.npy", np.ones((2, 3, 4)))
    np.save(other := tmp_path / "b.npy", np.ones((2, 4, 3)))
    assert "b.npy: its grid, 4 x 3, is not the first file's" in refusal("som", one, other)


def test_data_that_does_not_fit_the_model(model, written, tmp_path, refusal, complearn):
    message = refusal("predict", model, written(FIELD[:, 1:]))
    assert "its grid is 5 x 10 (lat 65 to 25, lon -60 to 30), and the model's is 6 x 10" in message
    np.save(bare := tmp_path / "bare.npy", np.zeros((2, 10, 6)))
    assert "its grid is 10 x 6" in refusal("report", model, bare)
    assert "no field 'slp', only t" in refusal("predict", model, path := written(FIELD.rename("t")))
    assert complearn("predict", model, path, "--variable", "t").code == 0
    pascals = written(FIELD.assign_attrs(units="Pa"))
    assert "its unit is 'Pa', and the model's is 'hPa'" in complearn("predict", model, pascals).err
    with pytest.warns(UserWarning, match="X: its unit is 'Pa'"):
        load(model).predict(FIELD.assign_attrs(units="Pa"))
    assert "a grid is a field already" in refusal("som", path, "--field")


@pytest.mark.parametrize(
    "change",
    [
        lambda field: field["axes"].pop(),
        lambda field: field["axes"][0].update(size=10**12, values=None),
        lambda field: field["axes"][0]["values"].pop(),
        lambda field: field["axes"][0].update(values=list("abcdef")),
    ],
)
def test_a_damaged_grid_in_a_model(model, written, refusal, change):
    document = json.loads(model.read_text())
    change(document["field"])
    model.write_text(json.dumps(document | {"checksum": None}))
    assert "damaged: field.axes" in refusal("predict", model, written())


def test_a_stored_model_of_a_grid_still_gives_its_answers():
    steps = np.sin(np.arange(8 * 6.0)).reshape(8, 2, 3) * [1, np.nan, 2]
    field = xr.DataArray(steps, {"lat": [60, 0], "lon": [0, 5, 10]}, ("time", "lat", "lon"), "z")
    stored = load(TESTS / "stored" / "v4" / "grid" / "som.json")
    assert stored.predict(field[:, ::-1]).tolist() == [0, 0, 0, 0, 1, 1, 2, 2]
    assert stored.score(field) == pytest.approx(-0.28416425)


def transitions(report):
    return {(each["from"], each["to"]): each["count"] for each in report.get("transitions", ())}


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
def test_seasons_and_transitions_against_plain_counting(calendar):
    time = xr.date_range("2003-11-01", periods=len(FIELD), calendar=calendar)
    field = FIELD.assign_coords(time=time)
    kept = np.flatnonzero(~field.time.dt.month.isin([5, 6]))
    fitted = som().fit(field[kept])
    report, labels = fitted.report(), fitted.labels_.tolist()
    seasons = Counter(zip(field.time.dt.season.values[kept], labels, strict=True))
    for each in report["by_season"]:
        assert each["counts"] == [seasons[each["season"], at] for at in range(4)]
    steps = pairwise(zip(kept, labels, strict=True))
    assert transitions(report) == Counter(
        (a, b) for (day, a), (then, b) in steps if then == day + 1
    )


def test_dates_that_are_stored_as_text_have_seasons_and_transitions():
    texts = FIELD.assign_coords(time=FIELD.time.dt.strftime("%Y-%m-%d"))
    found, expected = (som().fit(each).report() for each in (texts, FIELD))
    assert all(found[key] == expected[key] for key in ("by_season", "transitions"))


def test_files_of_two_calendars_keep_their_seasons(written, complearn):
    other = FIELD.assign_coords(time=xr.date_range("2005", periods=len(FIELD), calendar="360_day"))
    seasons = Counter(np.concatenate([each.time.dt.season.values for each in (FIELD, other)]))
    paths = written(), written(other, "other.nc")
    for ordered in paths, paths[::-1]:
        outcome = complearn("som", *ordered, *MAP, "--format", "json")
        found = json.loads(outcome.out)
        assert {each["season"]: each["total"] for each in found["by_season"]} == seasons
        assert sum(transitions(found).values()) > 770 and "its calendar is" in outcome.err


def test_rows_out_of_order_have_seasons_but_no_transitions():
    report = som().fit(FIELD[np.random.default_rng(0).permutation(len(FIELD))]).report()
    assert "by_season" in report and "transitions" not in report


def test_a_time_dimension_without_dates_is_in_order_and_another_is_not():
    undated = FIELD.drop_vars("time")
    assert sum(transitions(som().fit(undated).report()).values()) == len(FIELD) - 1
    assert "transitions" not in som().fit(undated.rename(time="member")).report()


def test_an_array_has_transitions_within_each_file(tmp_path, report):
    paths = [tmp_path / "a.npy", tmp_path / "b.npy"]
    for path, half in zip(paths, np.split(FIELD.values, 2), strict=True):
        np.save(path, half)
    found = report("som", *paths, *MAP)
    assert sum(transitions(found).values()) == len(FIELD) - 2 and "by_season" not in found


def test_the_text_of_a_large_field_is_short(written, complearn):
    path = written(pressure(60, step=1)[0])
    for command in ["som", path, "--method", "batch"], ["inspect", path]:
        text = complearn(*command).out
        assert "51 x 91 cells" in text and text.count("\n") < 220 and text.count("lat=") < 70


def test_every_estimator_takes_a_grid():
    masked = np.isnan(FIELD.values[0])
    classifier = LVQClassifier(algorithm="glvq", epochs=5).fit(FIELD, REGIMES)
    assert classifier.score(FIELD, REGIMES) > 0.99
    assert (np.isnan(classifier.model_.fields) == masked).all()
    lazy = dask.array.from_array(FIELD.values, chunks=(150, 3, 5))
    one, other = (LVQ(n_clusters=4, method="batch").fit(X) for X in (FIELD.values, lazy))
    assert np.array_equal(one.model_.fields, other.model_.fields, equal_nan=True)


@pytest.mark.parametrize(
    "flags",
    [
        ["--threads", 1],
        ["--memory", "10MB"],
        pytest.param(["--scheduler", "local"], marks=pytest.mark.dask),
    ],
)
def test_the_bytes_do_not_depend_on_where_the_work_runs(written, complearn, flags):
    field, _ = pressure(len(FIELD), step=1.5)
    paths = written(field[:250], "a.nc"), written(field[250:], "b.nc")
    command = ["som", *paths, *MAP, "--format", "json"]
    outcome = complearn(*command)
    assert complearn(*command, *flags) == outcome
    assert sum(transitions(json.loads(outcome.out)).values()) == len(FIELD) - 1


def test_a_curve_has_one_scale_and_leaves_other_columns_out(tmp_path, report, refusal):
    write_spectra(path := tmp_path / "spectra.csv")
    found = report("som", path, "--field", *MAP, "--save", model := tmp_path / "model.json")
    assert found["data"]["field"]["axes"][0]["values"] == list(range(900, 1700, 10))
    assert found["data"]["attributes"][1]["role"] == "unused" and "transitions" not in found
    loaded = load(model).model_
    assert len(set(loaded.encoding.spreads)) == 1 and loaded.fields.shape == (4, 80)
    assert np.array_equal(som(field=True).fit(read(path)).model_.fields, loaded.fields)

    spreads = som(field=True, use="nm*,fat").fit(read(path)).model_.encoding.spreads
    assert spreads[0] > 15 and (spreads[1:] == loaded.encoding.spreads).all()
    assert "two or more" in refusal("som", path, "--field", "--use", "fat")


def test_a_table_of_dated_curves_has_seasons_and_transitions(tmp_path, report):
    table = FIELD[:, 3].to_pandas().add_prefix("h")
    table.to_csv(path := tmp_path / "days.csv")
    found = report("som", path, "--field", *MAP)
    assert sum(each["total"] for each in found["by_season"]) == len(table)
    assert sum(transitions(found).values()) == len(table) - 1


@given(
    form=st.sampled_from(["{}", "nm{}", "X{}", "{} cm-1", "band2_{}", "{:.8e}"]),
    places=st.lists(st.integers(0, 40_000).map(lambda n: n / 8), min_size=3, unique=True),
)
def test_a_curves_names_give_its_places(form, places):
    names = [form.format(place) for place in places]
    curve = Field.curve(["protein", *names])
    assert (curve.cells, curve.axes[0].values) == ((*names,), (*places,))
    assert Field.curve(["Jan", "Feb", names[0]]).shape == (3,)


@pytest.mark.parametrize(
    ("names", "axis"),
    [
        (["0:00", "00:30", "23:15:00"], ("hour", 3, (0, 0.5, 23.25))),
        (["-5", "0", "2,5"], ("position", 3, (-5, 0, 2.5))),
        (["00:00-00:30", "00:30-01:00", "01:00-01:30"], ("column", 3, ())),
        (["2020-01-30", "2020-01-31", "2020-02-01"], ("column", 3, ())),
    ],
)
def test_times_and_dates_are_a_curve_and_another_column_is_no_part_of_it(names, axis):
    curve = Field.curve([*names, "temperature"])
    assert (curve.cells, curve.axes) == ((*names,), (axis,))
