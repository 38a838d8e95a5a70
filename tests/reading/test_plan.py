"""A plan is revised only by evidence against it, so files are read no more often than needed."""

import pytest
from helpers.reading import LATE, refused, saved

from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.reading.files import read_chunks
from competitive_cli.reading.hints import Hints


def passes_and_last_row(path, hints=None):
    passes = []

    def consume(chunks):
        passes.append(chunks)
        return [row for chunk in chunks for row in chunk.rows()][-1]

    last_row = read_chunks([str(path)], ColumnOptions(), consume, hints, chunk_bytes=1500)
    return len(passes), last_row


@pytest.mark.parametrize("case", LATE)
def test_one_wrong_guess_costs_one_more_pass(tmp_path, case):
    passes, _ = passes_and_last_row(saved(tmp_path, LATE[case][0]))
    assert passes == (1 if case in ("a total", "line breaks") else 2)


@pytest.mark.parametrize(("mark", "passes", "number"), [(".", 1, 1.5), (",", 2, 1500)])
def test_a_doubtful_decimal_mark_is_that_of_training(tmp_path, mark, passes, number):
    path = saved(tmp_path, "u;v\n2;2\n1.500;2\n")
    assert refused(path).line == 3
    hints = Hints({"u": "numeric"}, training=FileOptions.of({"decimal": mark}))
    assert passes_and_last_row(path, hints) == (passes, [number, 2])
