"""The picture of units as fields and curves."""

import numpy as np
import pandas as pd
import pytest
from made_up_lab import pressure

from competitive_cli import LVQ, SOM

FIELD, _ = pressure(200, step=10)


def fitted(X, **keywords):
    return SOM(width=3, height=2, method="batch", **keywords).fit(X)


def meshes(figure, count=6):
    return [axes.collections[0] for axes in figure.axes[:count]]


@pytest.mark.parametrize("stored", [FIELD, FIELD[:, ::-1].transpose("time", "lon", "lat")])
def test_north_is_up_and_masked_cells_are_blank(stored):
    som = fitted(stored)
    for unit, mesh in enumerate(meshes(som.plot("fields"))):
        cells = stored[0].copy(data=som.model_.fields[unit])
        expected = cells.sortby("lat").transpose("lat", "lon").values
        assert np.array_equal(mesh.get_array().filled(np.nan), expected, equal_nan=True)
        assert mesh.axes.get_ylim() == (20, 80) and mesh.axes.get_xlim() == (-65, 35)


def test_one_colour_scale_which_diverges_for_anomalies():
    warm = fitted(FIELD + 1000)
    pictures = (
        fitted(FIELD).plot("fields"),
        warm.plot("fields", anomalies=True),
        warm.plot("fields"),
    )
    (first,), (second,), (plain,) = ({m.get_clim() for m in meshes(each)} for each in pictures)
    assert sum(first) == sum(second) == 0 and second[1] < 20
    assert plain == (np.nanmin(warm.model_.fields), np.nanmax(warm.model_.fields))


def test_units_lie_on_the_lattice_with_their_shares(tmp_path, complearn):
    som = fitted(FIELD.values, topology="hexagonal")
    panels = som.plot("fields").axes[:6]
    shares = np.bincount(som.labels_, minlength=6) / len(FIELD)
    assert [axes.get_title("right") for axes in panels] == [f"{each:.1%}" for each in shares]
    lefts, bottoms = np.array([axes.get_position().p0 for axes in panels]).T
    assert lefts[3] == pytest.approx((lefts[0] + lefts[1]) / 2) and bottoms[3] < bottoms[0]
    assert panels[0].yaxis_inverted()
    # A saved model knows training's shares.
    som.save(model := tmp_path / "model.json")
    assert f"{shares[0]:.1%}" in complearn("plot", model, "--kind", "fields", "--format", "svg").out


def test_even_rows_may_be_the_shifted_ones():
    panels = fitted(FIELD, topology="hexagonal-even").plot("fields").axes[:6]
    lefts = [axes.get_position().x0 for axes in panels]
    assert lefts[0] == pytest.approx((lefts[3] + lefts[4]) / 2)


def test_a_variable_without_coordinates_starts_in_the_south():
    projected = FIELD.drop_vars(["lat", "lon"]).rename(lat="south_north", lon="west_east")
    assert not fitted(projected).plot("fields").axes[0].yaxis_inverted()


def test_curves_run_along_their_axis_on_one_scale():
    values = np.random.default_rng(0).normal(size=(50, 4)).cumsum(axis=1)
    som = fitted(pd.DataFrame(values, columns=["nm30", "nm10", "nm20", "nm50"]), field=True)
    panels = som.plot("fields").axes
    for axes, curve in zip(panels, som.cluster_centers_, strict=True):
        assert axes.lines[1].get_xydata().T.tolist() == [[10, 20, 30, 50], [*curve[[1, 2, 0, 3]]]]
    assert len({axes.get_ylim() for axes in panels}) == 1
    named = fitted(pd.DataFrame(values, columns=list("abcd")), field=True).plot("fields")
    assert [text.get_text() for text in named.axes[3].get_xticklabels()] == list("abcd")


@pytest.mark.parametrize(
    "X",
    [
        FIELD[:, :1],
        FIELD[:, 2],
        FIELD.expand_dims(level=[850, 500], axis=1),
        FIELD.assign_coords(lon=FIELD.lon % 360),
        np.ones((9, 2, 2)),
    ],
)
@pytest.mark.filterwarnings("ignore:only 1 of")
def test_odd_grids_are_drawn(X):
    assert LVQ(n_clusters=3, method="batch").fit(X).plot("fields").as_bytes("png")


def test_refusals():
    with pytest.raises(ValueError, match="needs a clustering of a grid"):
        fitted(FIELD.values[:, 3]).plot("fields")
    with pytest.raises(ValueError, match="anomalies"):
        fitted(FIELD).plot("umatrix", anomalies=True)
