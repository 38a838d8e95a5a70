"""A plan is revised only by evidence against it, so files are read no more often than needed."""

import pytest
from helpers.reading import LATE, saved

from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.column_rules import DecimalEvidence
from competitive_cli.reading.files import read_chunks
from competitive_cli.reading.plan import Evidence, ReadPlan, revise


@pytest.mark.parametrize("case", LATE)
def test_one_wrong_guess_costs_one_more_pass(tmp_path, case):
    passes = []

    def consume(chunks):
        passes.append(chunks)
        list(chunks)

    path = saved(tmp_path, LATE[case][0])
    read_chunks([str(path)], ColumnOptions(), consume, chunk_bytes=1500)
    assert len(passes) == (1 if case in ("a total", "line breaks") else 2)


@pytest.mark.parametrize(
    ("evidence", "revised"),
    [
        (Evidence(), ReadPlan()),
        (Evidence("f", encoding="cp1252"), ReadPlan(encodings={"f": "cp1252"})),
        (Evidence("f", late_sparse_row=True), ReadPlan(sparse_files={"f"})),
        (Evidence(verbatim={"id"}), ReadPlan(verbatim={"id"})),
        (Evidence("f", decimal=DecimalEvidence(",", ",", 3, None)), ReadPlan()),
        (
            Evidence("f", decimal=DecimalEvidence(".", ",", None, None)),
            ReadPlan(decimal_marks={"f": ","}),
        ),
        (
            Evidence("f", decimal=DecimalEvidence(".", None, 3, None)),
            ReadPlan(ambiguous_columns={"f": 3}),
        ),
        (
            Evidence("f", decimal=DecimalEvidence(".", None, 3, ",")),
            ReadPlan(decimal_marks={"f": ","}),
        ),
    ],
)
def test_evidence_revises_a_plan_once(evidence, revised):
    assert revise(ReadPlan(), evidence) == revised
    assert revise(revised, evidence) == revised
