"""The compiled scanner against the exact readers, and both against damaged files."""

import random
import re
import struct
from collections import Counter

import numpy as np
import pytest
from helpers.reading import INPUT, contents, load, saved
from hypothesis import given, settings
from hypothesis import strategies as st

from competitive_cli import kernels
from competitive_cli.reading import cell_types
from competitive_cli.reading.cells import scan
from competitive_cli.reading.formats import arff, delimited
from competitive_cli.reading.formats.dialect import Dialect
from competitive_cli.reading.formats.java import java_number
from competitive_cli.reading.lines import Lines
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


def batch(text):
    return Lines(text.encode(), 5, text.count("\n"), True)


def described(cells, verbatim, columns, number):
    """Each cell as a number or as its text, whichever way it was scanned."""
    found = [None if value != value else value for value in cells.values.tolist()]
    for position, token in zip(cells.positions, cells.token_ids, strict=True):
        text = cells.tokens[token]
        assert cells.token_columns[token] == (
            columns[position] if verbatim[columns[position]] else -1
        )
        value = None if verbatim[columns[position]] else number(text)
        found[position] = (
            None if text == '""' else text if value is None or value != value else value
        )
    return found, cells.lines.tolist()


def plain_numbers_left(cells):
    """Those that the scanner left for Python, though their columns are not verbatim."""
    columns = zip(cells.tokens, cells.token_columns, strict=True)
    plain = r"[-+]?(0|[1-9]\d{0,14})([eE]-?\d)?"
    return [token for token, column in columns if column < 0 and re.fullmatch(plain, token)]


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
        text, dialect, verbatim = random_table(rng)
        mark, splitter = rng.choice(".,"), delimited.CellSplitter(dialect, [], set())
        if not (fast := splitter.fast(batch(text), verbatim, mark)):
            continue
        taken += 1
        exact = splitter.exact(batch(text), verbatim)
        columns = np.arange(len(exact.values)) % len(verbatim)

        def typed(token, mark=mark):
            return cell_types.cell_type(cell_types.clean([token], '"')[0], mark)

        def type_counts(cells, columns=columns):
            counts = Counter(
                {key: count for key, count in np.ndenumerate(cells.number_counts) if count}
            )
            positions = zip(cells.positions, cells.token_ids, strict=True)
            counts.update(
                (columns[position], typed(cells.tokens[token])[0]) for position, token in positions
            )
            return {key: count for key, count in counts.items() if key[1] != cell_types.BLANK}

        both = [
            described(cells, verbatim, columns, lambda t: typed(t)[1]) for cells in (fast, exact)
        ]
        assert both[0] == both[1], text
        assert type_counts(fast) == type_counts(exact), text
        assert not plain_numbers_left(fast), text
    assert taken > 1500


def test_pieces_end_where_records_do():
    rng = random.Random(1)
    for _ in range(2000):
        text, dialect, _ = random_table(rng)
        try:
            starts = [line - 1 for line, _ in dialect.records(text)]
        except InputError:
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
        verbatim = bytes(rng.random() < 0.3 for _ in range(rng.randint(1, 3)))
        text = row(len(verbatim)) + row(len(verbatim))
        if fast := arff.scanned_rows(batch(text), verbatim):
            taken += 1
            exact = arff.exact_rows(batch(text), verbatim)
            both = [
                described(rows.cells, verbatim, rows.columns, java_number) for rows in (fast, exact)
            ]
            assert both[0] == both[1], text
            assert all(map(np.array_equal, fast[1:], exact[1:])), text
            assert not plain_numbers_left(fast.cells), text
    assert taken > 1500


def scanned_numbers(texts):
    """NaN for each that the scanner leaves for Python."""
    splitter = delimited.CellSplitter(Dialect(","), [], set())
    return splitter.fast(batch("\n".join(texts) + "\n"), b"\0", ".").values


def spellings(bits):
    for value in struct.unpack(f"{len(bits)}d", struct.pack(f"{len(bits)}Q", *bits)):
        yield from (
            repr(value),
            f"{value:.17g}",
            f"{-value:.18e}",
            f"{value:.30e}",
            f"{value:.12e}",
        )


LOWEST_BITS, HIGHEST_BITS = 0x3000 << 48, 0x4D00 << 48


def test_the_scanner_reads_nearly_every_number():
    rng = random.Random(4)
    texts = list(spellings([rng.randint(LOWEST_BITS, HIGHEST_BITS) for _ in range(2000)]))
    # A whole number of over 15 digits may be a code, which is for Python to say.
    texts = [text for text in texts if not (text.isdigit() and len(text) > 15)]
    values = scanned_numbers(texts)
    read = ~np.isnan(values)
    # It also leaves those that lie almost halfway between two doubles.
    assert read.mean() > 0.999
    assert np.array_equal(values[read], np.array(list(map(float, texts)))[read])


@settings(max_examples=60)
@given(st.lists(st.integers(LOWEST_BITS, HIGHEST_BITS), min_size=50, max_size=50))
def test_a_hard_number_is_read_as_python_does_or_left_to_it(bits):
    texts = list(spellings(bits))
    # Exactly between two doubles, and just either side.
    for odd in (2**53 + 1 + 2 * (each % 2**40) for each in bits):
        texts += [f"{odd}.0", f"{odd}.0000000000001", f"{odd - 1}.9999999999999", f"{odd * 5}e-1"]
    values = scanned_numbers(texts)
    read = ~np.isnan(values)
    assert read.any()
    assert np.array_equal(values[read], np.array(list(map(float, texts)))[read])


ARFF_HEADER = "@relation r\n@attribute u real\n@attribute v real\n@attribute w {'a b',c}\n@data\n"
EVERYDAY_ROWS = {
    "commas": ("u,v,w\n", "{n}.25,-{n}e-2,a b\n"),
    "padding and CRLF": ("u,v,w\r\n", "{n}.25 , -{n}e-2 , a b\r\n"),
    "quotes": ("u,v,w\n", '"{n}.25","-{n}e-2","a b"\n'),
    "decimal commas": ("u;v;w\n", "{n},25;-{n}e-2;a b\n"),
    "tabs and blank lines": ("u\tv\tw\n", "{n}.25\t-{n}e-2\ta b\n\n"),
    "spaces": ("u v w\n", '{n}.25   -{n}e-2 "a b"\n'),
    "ARFF": (ARFF_HEADER, "{n}.25, -{n}e-2, 'a b' % a remark\n"),
    "sparse ARFF with weights": (ARFF_HEADER, "{{0 {n}.25,1 -{n}e-2,2 'a b'}},{{2}}\n"),
}


@pytest.mark.parametrize("style", EVERYDAY_ROWS)
def test_the_scanner_takes_every_row_and_number_of_an_everyday_file(tmp_path, monkeypatch, style):
    header, row = EVERYDAY_ROWS[style]
    path = saved(tmp_path, header + "".join(row.format(n=n) for n in range(1, 3001)))
    scans = []

    def recorded(*arguments):
        scans.append(scan(*arguments))
        return scans[-1]

    for module in (arff, delimited):
        monkeypatch.setattr(module, "scan", recorded)
    rows = load(path, chunk_bytes=5000).rows()
    assert rows == [[n + 0.25, -n / 100, "a b"] for n in range(1, 3001)]
    assert None not in scans
    assert sum(len(cells.lines) for cells in scans) >= len(rows)
    assert {token.strip("\"'") for cells in scans for token in cells.tokens} == {"a b"}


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
