"""The compiled scanner against the exact readers, and both against damaged files."""

import random
import struct
from collections import Counter

import numpy as np
import pytest
from helpers.reading import INPUT, contents, load
from hypothesis import given, settings
from hypothesis import strategies as st

from competitive_cli import kernels
from competitive_cli.reading import arff, cell_types, delimited
from competitive_cli.reading.dialect import BadQuote, Dialect
from competitive_cli.reading.lines import Piece
from competitive_cli.support.errors import InputError

NUMBERS = ["0", "7", "-12", "+3", "007", "1.5", "1,5", "1.234", "0.125", ".5", "5.", "1e3", "-2E-2"]
NUMBERS += [
    "1e",
    "1e9999",
    "1.5e+300",
    "12345678901234567",
    "0.1234567890123456789012",
    "-",
    "1.2.3",
]
WORDS = ["", "?", "a", "NA", "é", "a b", " ", "\t", "#", "# a", "%", "\\", "\0"]


def piece(text):
    return Piece(text.encode(), 5, text.count("\n"), True)


def described(cells, spelt, columns, number):
    """Each cell as a number or as its text, whichever way it was scanned."""
    found = [None if value != value else value for value in cells.values.tolist()]
    for spot, token in zip(cells.spots, cells.spot_tokens, strict=True):
        text = cells.tokens[token]
        assert cells.token_columns[token] == (columns[spot] if spelt[columns[spot]] else -1)
        value = None if spelt[columns[spot]] else number(text)
        found[spot] = None if text == '""' else text if value is None or value != value else value
    return found, cells.lines.tolist()


def random_table(rng):
    separator, width = rng.choice(",;\t \r"), rng.randint(1, 3)

    def cell():
        text = rng.choice(NUMBERS if rng.random() < 0.7 else WORDS)
        dress = rng.choice(
            ["{}"] * 30 + ['"{}"'] * 6 + [" {} ", ' "{}" ', '"{}\n"""', '{}"', '"{}"x', '"{}']
        )
        return dress.format(text)

    rows = [[cell() for _ in range(width + rng.choice([0] * 20 + [-1, 1]))] for _ in range(3)]
    text = "".join(separator.replace("\r", ",").join(row) + "\n" for row in rows)
    return text, Dialect(separator), bytes(rng.random() < 0.3 for _ in range(width))


def test_scanned_csv_is_what_the_exact_reader_gives():
    rng, taken = random.Random(0), 0
    for _ in range(4000):
        text, dialect, spelt = random_table(rng)
        mark, cutter = rng.choice(".,"), delimited.Cutter(dialect, "", [], set())
        if not (fast := cutter.fast(piece(text), spelt, mark)):
            continue
        taken += 1
        exact = cutter.exact(piece(text), spelt)
        columns = np.arange(len(exact.values)) % len(spelt)

        def sort(token, mark=mark):
            return cell_types.cell_type(cell_types.clean([token], '"')[0], mark)

        def tally(cells, columns=columns):
            counts = Counter({key: count for key, count in np.ndenumerate(cells.sorts) if count})
            spots = zip(cells.spots, cells.spot_tokens, strict=True)
            counts.update((columns[spot], sort(cells.tokens[token])[0]) for spot, token in spots)
            return {key: count for key, count in counts.items() if key[1] != cell_types.BLANK}

        both = [described(cells, spelt, columns, lambda t: sort(t)[1]) for cells in (fast, exact)]
        assert both[0] == both[1], text
        assert tally(fast) == tally(exact), text
    assert taken > 1500


def test_pieces_end_where_records_do():
    rng = random.Random(1)
    for _ in range(2000):
        text, dialect, _ = random_table(rng)
        try:
            starts = [line - 1 for line, _ in dialect.records(text)]
        except BadQuote:
            continue
        data, lines = text.encode(), text.encode().split(b"\n")
        ends = [sum(len(line) + 1 for line in lines[:start]) for start in starts] + [len(data)]
        size = rng.randint(0, len(data))
        whole = kernels.whole_records(data, size, ord(dialect.separator), ord('"'))
        assert whole == max(end for end in ends if end <= size), text


def test_scanned_arff_is_what_the_exact_reader_gives():
    rng, taken = random.Random(2), 0
    values = [
        *NUMBERS,
        "?",
        "a",
        "é",
        "'a b'",
        '"%"',
        "'\\''",
        "''",
        "'?'",
        "1'a'",
        "'a",
        "{",
        "a%",
    ]

    def row(width):
        gap = rng.choice([",", ",", " ", ", ", "\t", ",,"])
        if rng.random() < 0.6:
            text = gap.join(rng.choices(values, k=width + rng.choice([0] * 20 + [-1, 1])))
        else:
            indices = [
                at for at in range(width + 1) if rng.random() < (0.6 if at < width else 0.05)
            ]
            text = "{" + gap.join(f"{at} {rng.choice(values)}" for at in indices) + "}"
        return text + rng.choice([""] * 20 + [",{2}", " {.5}", "{-1}", " % it's", ",", "\n"]) + "\n"

    for _ in range(4000):
        spelt = bytes(rng.random() < 0.3 for _ in range(rng.randint(1, 3)))
        text = row(len(spelt)) + row(len(spelt))
        if fast := arff.scanned_rows(piece(text), spelt):
            taken += 1
            exact = arff.exact_rows(piece(text), spelt, "")
            both = [
                described(rows.cells, spelt, rows.columns, arff._number) for rows in (fast, exact)
            ]
            assert both[0] == both[1], text
            assert all(map(np.array_equal, fast[1:], exact[1:])), text
    assert taken > 1500


@settings(max_examples=60)
@given(st.lists(st.integers(0x3000 << 48, 0x4D00 << 48), min_size=50, max_size=50))
def test_scanned_numbers_are_python_s(bits):
    texts = []
    for value in struct.unpack("50d", struct.pack("50Q", *bits)):
        texts += [repr(value), f"{value:.17g}", f"{-value:.18e}", f"{value:.30e}", f"{value:.12e}"]
    # Exactly between two doubles, and just either side.
    for odd in (2**53 + 1 + 2 * (each % 2**40) for each in bits):
        texts += [f"{odd}.0", f"{odd}.0000000000001", f"{odd - 1}.9999999999999", f"{odd * 5}e-1"]
    cutter = delimited.Cutter(Dialect(","), "", [], set())
    cells = cutter.fast(piece("\n".join(texts) + "\n"), b"\0", ".")
    read = ~np.isnan(cells.values)
    assert read.any()
    assert np.array_equal(cells.values[read], np.array(list(map(float, texts)))[read])


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(data))
        other = rng.randint(0, len(data))
        insert = rng.choice(
            [b"", bytes([rng.choice(b"\"',;\t \n\r{}%?#\\.-e09\0\xff")]), data[other : other + 9]]
        )
        data[at : at + rng.choice([0, 0, 1, 1, 5, 400])] = insert
    return bytes(data)


def outcome(path):
    try:
        return contents(load(path))
    except InputError as error:
        assert error.file == str(path) and "\n" not in str(error)
        return str(error)


@pytest.mark.parametrize("folder", ["arff", "table"])
def test_damaged_files_are_read_or_refused_alike_on_both_paths(tmp_path, monkeypatch, folder):
    rng, path = random.Random(3), tmp_path / "mutant"
    samples = [sample.read_bytes() for sample in sorted((INPUT / folder).iterdir())]
    for _ in range(700):
        path.write_bytes(data := mutated(rng, rng.choice(samples)))
        fast = outcome(path)
        with monkeypatch.context() as patch:
            for module in (arff, delimited):
                patch.setattr(module, "scan", lambda *_: None)
            assert outcome(path) == fast, data
