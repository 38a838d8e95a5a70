"""FCS files, against FlowIO's own reading of the events and the standard's formulas."""

import gzip
import random

import flowio
import numpy as np
import pytest
from helpers.reading import load, refused, saved
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_lab import fcs_bytes, write_sample

from competitive_cli.support.errors import InputError

EVENTS = np.array([[10, 200, 3], [40, 50, 600]], "<f4")
SPILL = "2,FL3-A,FL1-A,1,0.25,0.5,1"


def fcs(folder, keywords=None, events=EVENTS, version="3.1"):
    return saved(folder, fcs_bytes(events, keywords or {}, version), "cells.fcs")


@settings(max_examples=60)
@given(
    version=st.sampled_from(["2.0", "3.0", "3.1"]),
    order=st.sampled_from("<>"),
    types=st.sampled_from([["f4"] * 3, ["f8"] * 3, ["u2"] * 3, ["u4"] * 3, ["u1", "u4", "u2"]]),
    top=st.sampled_from([100, 128, 256]),
    chunk_bytes=st.sampled_from([1, 100, None]),
    seed=st.integers(0, 99),
)
def test_events_are_those_that_flowio_reads(
    tmp_path_factory, version, order, types, top, chunk_bytes, seed
):
    events = np.zeros(25, [("", order + each) for each in types])
    for at in range(3):
        events[f"f{at}"] = np.random.default_rng([seed, at]).uniform(0, 255, 25)
    keywords = {f"$P{n}B": 8 * int(each[1]) for n, each in enumerate(types, 1)}
    keywords |= {"$DATATYPE": {"f4": "F", "f8": "D"}.get(types[0], "I")}
    keywords |= {"$BYTEORD": "1,2,3,4" if order == "<" else "4,3,2,1", "$TIMESTEP": 0.01}
    keywords |= {"$P1N": "Time", "$P1G": 0.01, "$P2G": 4, "$P3E": "4,0", "$P3R": top}
    keywords |= {"$P1R": 256, "$P2R": 256}
    path = fcs(tmp_path_factory.mktemp("fcs"), keywords, events, version)
    expected = flowio.FlowData(str(path)).as_array()
    assert load(path, chunk_bytes=chunk_bytes).values == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("order", "name"), [("1,2,3,4", "little"), ("4,3,2,1", "big")])
def test_numbers_of_24_bits(tmp_path, order, name):
    stored = b"".join(number.to_bytes(3, name) for number in (70_000, 2**23 + 5))
    keywords = {"$DATATYPE": "I", "$BYTEORD": order, "$P1B": 24}
    path = fcs(tmp_path, keywords, np.frombuffer(stored, "V3").reshape(2, 1))
    assert load(path).rows() == [[70_000], [5]]


def test_a_file_that_flowio_wrote(tmp_path):
    with open(path := tmp_path / "cells.fcs", "wb") as file:
        flowio.create_fcs(file, EVENTS.ravel().tolist(), ["a", "b", "c"], ["CD3", "", "NK1/1"])
    assert (load(path).names, load(path).rows()) == (["CD3", "b", "NK1/1"], EVENTS.tolist())


def test_channels_are_named_by_marker_and_told_apart_by_detector(tmp_path):
    markers = ["CD3", "CD3", " ", "", "FL3-A", "NK1/1", "γδ"]
    keywords = {f"$P{n}S": marker for n, marker in enumerate(markers, 1)}
    assert load(fcs(tmp_path, keywords, np.ones((1, 7), "<f4"))).names == [
        *("CD3 (FL1-A)", "CD3 (FL2-A)", "FL3-A", "FL4-A", "FL3-A (FL5-A)", "NK1/1", "γδ")
    ]


@pytest.mark.parametrize(
    ("detector", "cofactor"),
    [
        *[(name, 150) for name in ("FITC-A", "FL1-H", "B530-A", "Timer-A", "SSEA-4")],
        *[(name, 5) for name in ("Nd142Di", "(Yb176)Dd", "BCKG190Di")],
        *[(name, None) for name in ("FSC-A", "SSC-B-H", "FS INT LIN", "VSSC-A", "Violet SSC-A")],
        ("BSC-A", None),
        *[(name, "out") for name in ("tSNE1", "UMAP_2", "FlowSOM_metacluster", "beadDist")],
        *[(name, "out") for name in ("Time", "TIME", "HDR-T", "Event_length", "Residual")],
    ],
)
def test_the_detector_says_what_a_channel_measures(tmp_path, detector, cofactor):
    metadata = load(fcs(tmp_path, {"$P1N": detector})).metadata
    assert (
        "out" if detector in metadata.left_out else metadata.cofactors.get(detector)
    ) == cofactor


@pytest.mark.parametrize("key", ["$SPILLOVER", "SPILL", "$SPILL"])
@pytest.mark.parametrize("text", [SPILL, "2, 3, 1, 1, 0.25, 0.5, 1"])
def test_compensation_gives_back_the_light_before_it_spilt(tmp_path, key, text):
    spilt = EVENTS.copy()
    spilt[:, 0] += 0.25 * EVENTS[:, 2]
    spilt[:, 2] += 0.5 * EVENTS[:, 0]
    path = fcs(tmp_path, {key: text}, spilt)
    assert load(path).values == pytest.approx(EVENTS)
    assert load(path, compensate=False).rows() == spilt.tolist()


@pytest.mark.parametrize("spill", [None, SPILL, SPILL.replace("FL", "Comp-FL"), "1,530/30-A,2"])
def test_channels_that_were_exported_compensated_stay_as_they_are(tmp_path, spill):
    path = fcs(tmp_path, {"SPILL": spill, "$P1N": "Comp-FL1-A", "$P3N": "Comp-FL3-A"})
    assert load(path).sources[0].found["spillover"] == "applied before"
    assert load(path).rows() == EVENTS.tolist()


@pytest.mark.parametrize(
    "keywords",
    [
        {"$TOT": None},
        {"$BEGINDATA": 0, "$ENDDATA": 0},
        {"$ENDDATA": 99999},
        {"$TOT": "2   ", "$P1G": 0, "$TIMESTEP": " ", "COMMENT": "", "$SPILLOVER": "0"},
        {"$SPILLOVER": "2,FL1-A,FL2-A"},
        {"$BEGINANALYSIS": 9000, "$ENDANALYSIS": 9999},
    ],
)
def test_the_slips_of_instruments_are_passed_over(tmp_path, keywords):
    assert load(fcs(tmp_path, keywords)).rows() == EVENTS.tolist()


def test_a_packed_file_and_one_without_events(tmp_path):
    assert load(saved(tmp_path, gzip.compress(fcs_bytes(EVENTS, {})))).rows() == EVENTS.tolist()
    assert load(fcs(tmp_path, {"SPILL": SPILL}, EVENTS[:0])).shape == (0, 3)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"$TOT": 3}, "not the size of the 3 events"),
        ({"$TOT": 1}, "not the size"),
        ({"$PAR": 4}, "lacks the keyword $P4N"),
        ({"$PAR": "x"}, "cannot be read"),
        ({"$BYTEORD": None}, "lacks the keyword $BYTEORD"),
        ({"$BYTEORD": "3,4,1,2"}, "byte order"),
        ({"$MODE": "U"}, "histograms"),
        ({"$DATATYPE": "A"}, "$DATATYPE 'A'"),
        ({"$P1E": "4,1", "$P1R": 0}, "impossible"),
        ({"SPILL": SPILL + ",1"}, "not a square"),
        ({"SPILL": "2,FL1-A,FL9-A,1,0,0,1"}, "names 'FL9-A'"),
        ({"SPILL": "2,FL1-A,FL2-A,1,1,1,1"}, "no inverse; --no-compensate"),
    ],
)
def test_bad_keywords(tmp_path, keywords, cause):
    assert cause in refused(fcs(tmp_path, keywords)).message


def test_a_file_cut_anywhere_is_refused(tmp_path):
    content = fcs_bytes(EVENTS, {})
    for length in range(8, len(content)):
        assert "damaged" in refused(saved(tmp_path, content[:length])).message


def test_any_damage_is_read_or_refused_in_one_line(tmp_path):
    write_sample(path := tmp_path / "cells.fcs", 5, 0)
    content, rng = path.read_bytes(), random.Random(0)
    for _ in range(500):
        changed = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            changed[rng.randrange(8, len(content))] = rng.choice(b"0159-/,$ e.\0\xff\n")
        try:
            load(saved(tmp_path, bytes(changed)))
        except InputError as error:
            assert "\n" not in str(error)
