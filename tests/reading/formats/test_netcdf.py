"""NetCDF variables and arrays of three or more dimensions, as a row for each time step."""

import gzip

import numpy as np
import pytest
import xarray as xr
from helpers.reading import contents, load, refused, saved

from competitive_cli.reading.formats import netcdf
from competitive_cli.reading.frames import as_dataset

# netCDF4's wheels warn of NumPy's version as they load.
pytestmark = pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")

VERSIONS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA", "NETCDF4"]
DAYS = np.arange("2020-02-27", "2020-03-02", dtype="datetime64[D]").astype("datetime64[ns]")
NAMES = [f"lat={lat} lon={lon}" for lat in ("60", "0.1") for lon in (-10, 0, 10)]


def field(**coordinates):
    values = np.arange(24, dtype="f4").reshape(4, 2, 3)
    values[:, 0, 1] = np.nan
    coordinates = {"time": DAYS, "lat": [60, 0.1], "lon": [-10, 0, 10]} | coordinates
    return xr.DataArray(values, coordinates, ("time", "lat", "lon"), "z", {"units": "m"})


def written(folder, data, **keywords):
    data.to_netcdf(path := folder / "field.nc", engine="netcdf4", **keywords)
    return path


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("packed", [False, True])
def test_every_version_gives_a_row_for_each_time(tmp_path, version, packed):
    path = written(tmp_path, field(), format=version, unlimited_dims=["time"])
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    found = load(path, chunk_bytes=120)
    assert found.names == ["time", *NAMES]
    assert found.rows()[2] == ["2020-02-29T00:00:00", 12, None, 14, 15, 16, 17]
    assert found.values.dtype == np.float32
    assert contents(found) == contents(as_dataset(field()))


def test_packed_numbers_and_every_kind_of_mask(tmp_path):
    packing = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 100, "_FillValue": -999}
    expected = as_dataset(field()).rows()
    assert load(written(tmp_path, field(), encoding={"z": packing})).rows() == expected
    unwritten = field().fillna(9.969209968386869e36)
    assert (
        load(written(tmp_path, unwritten, encoding={"z": {"_FillValue": None}})).rows() == expected
    )


@pytest.mark.parametrize("version", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("scale", [None, np.float32(0.01), -0.3])
@pytest.mark.parametrize(
    "notes",
    [
        {},
        {"valid_range": np.int16([-700, 7001])},
        {"valid_min": np.int16(-700)},
        {"valid_max": np.int16(7001), "missing_value": np.int16(0)},
    ],
)
def test_whole_numbers_are_masked_as_the_netcdf_library_masks_them(tmp_path, version, scale, notes):
    import netCDF4

    with netCDF4.Dataset(path := tmp_path / "sst.nc", "w", format=version) as file:
        file.createDimension("time", 2), file.createDimension("x", 7)
        sst = file.createVariable("sst", "i2", ("time", "x"))
        sst[0] = [-701, -700, 0, 5, 7001, 7002, 32000]
        packing = {"scale_factor": scale, "add_offset": type(scale)(273.15)} if scale else {}
        sst.setncatts(notes | packing)
    with netCDF4.Dataset(path) as file:
        expected = file["sst"][:].astype(float).filled(np.nan)
    assert np.isnan(expected[1]).all()
    assert load(path, chunk_bytes=56).values == pytest.approx(expected, nan_ok=True)


def test_a_valid_range_that_was_left_on_anomalies_masks_nothing(tmp_path):
    stale = field().assign_attrs(valid_range=np.float32([185, 331]))
    for encoding in {}, {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -999}:
        found = load(written(tmp_path, stale, encoding={"z": encoding}))
        assert found.rows() == as_dataset(field()).rows()


def test_the_levels_of_a_lone_time_step_are_one_row(tmp_path):
    levels = field().expand_dims(level=[850, 500], axis=1)
    assert load(written(tmp_path, levels[1])).rows() == as_dataset(levels).rows()[1:2]


def test_a_cell_has_its_name_however_the_grid_is_stored(tmp_path):
    other = field(lat=np.float32([60, 0.1])).rename(lat="Latitude", lon="x", time="valid_time")
    other["x"].attrs["units"] = "degrees_east"
    other = other.expand_dims(level=[500]).transpose("x", "level", "valid_time", ...)[::-1]
    found, expected = load(written(tmp_path, other)), as_dataset(field())
    for at, name in enumerate(expected.names):
        assert found.cells(found.names.index(name)) == expected.cells(at)


def test_times_of_other_calendars_or_of_none(tmp_path):
    for attributes, second in [
        ({"units": "days since 2001-02-29", "calendar": "360_day"}, "2001-02-30T00:00:00"),
        ({"units": "months since 1960-01-01"}, "1"),
    ]:
        path = written(tmp_path, field(time=("time", np.arange(4.0), attributes)))
        assert load(path).cells(0)[1] == second


def test_a_lone_time_step_and_rows_that_are_not_times(tmp_path):
    assert load(written(tmp_path, field()[1])).rows() == as_dataset(field()).rows()[1:2]
    spectra = xr.DataArray(np.eye(2), {"star": ["a", "b"], "wave": [400.5, 401]}, name="flux")
    assert contents(load(written(tmp_path, spectra)))[::2] == (
        ["star", "wave=400.5", "wave=401"],
        [["a", 1, 0], ["b", 0, 1]],
    )


def test_the_variable_is_the_only_field_or_the_one_named(tmp_path):
    data = xr.Dataset({"z": field(), "lat_bnds": (("lat", "ends"), np.eye(2)), "crs": 1})
    assert load(written(tmp_path, data)).names[1:] == NAMES
    path = written(tmp_path, data.assign(temp=-field()))
    assert load(path, variable="temp").rows()[1][1] == -6
    assert "several fields (z, temp); choose one with --variable" in refused(path).message
    assert "did you mean 'temp'" in refused(path, variable="tmp").message
    assert "no variable" in refused(written(tmp_path, data[["crs"]])).message
    assert "does not apply to CSV" in refused(saved(tmp_path, "a\n1\n"), variable="z").message


@pytest.mark.parametrize("version", VERSIONS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, version):
    content = written(tmp_path, field(), format=version, unlimited_dims=["time"]).read_bytes()
    # The library may pad a file beyond its last value.
    end = len(content) if version == "NETCDF4" else content.rindex(np.array(23, ">f4").tobytes())
    for length in range(end - 1, 8, -(end // 15)):
        assert "damaged or cut short" in refused(saved(tmp_path, content[:length])).message


def test_without_the_extra_the_message_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(netcdf, "find_spec", lambda name: None)
    assert "complearn[netcdf]" in refused(written(tmp_path, field())).message


@pytest.mark.parametrize("dtype", ["f4", ">f8", "i2", "u8", "?"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(5, 2, 3), (5, 2, 3, 4)])
def test_npy_grids(tmp_path, dtype, order, shape):
    array = np.arange(np.prod(shape)).reshape(shape).astype(dtype, order=order)
    np.save(path := tmp_path / "grid.npy", array)
    found = load(path, chunk_bytes=100)
    assert np.array_equal(found.values, array.reshape(5, -1))
    assert found.names[1].endswith("y=0 x=1") and found.metadata.field.shape == shape[1:]
    assert contents(found) == contents(as_dataset(array))
