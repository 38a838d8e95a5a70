"""Lines of CSV and ARFF cut into cells, for text that holds no surprises.

The text is UTF-8, has no carriage return and ends in a line feed. Plain numbers are read here.
Every other cell becomes a token, listed once however often it occurs, whose meaning is left to
Python. A scan gives up with -1 on whatever the exact readers should see.
"""

import cython
from cython.cimports.libc.math import NAN
from cython.cimports.libc.string import memchr, memcmp, memcpy

from .constants import PLAIN_SORTS
from .declarations import Index
from .digits import BytePointer, Bytes, Word, read_number


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def skip_padding(text: BytePointer, at: Index, separator: cython.int) -> Index:
    while text[at] == ord(" ") or (text[at] == ord("\t") and separator != ord("\t")):
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def ends_cell(byte: cython.uchar, separator: cython.int) -> cython.bint:
    """A space for a separator stands for any run of spaces and tabs."""
    return byte == separator or byte == ord("\n") or (separator == ord(" ") and byte == ord("\t"))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def skip_quoted(text: BytePointer, at: Index, size: Index) -> Index:
    """From an opening quote to just after its closing one, or to `size`."""
    quote: cython.uchar = text[at]
    while at < size and text[at] == quote:
        at += 1
        while at < size and text[at] != quote:
            at += 1
        at += 1
    return min(at, size)


def whole_records(data: Bytes, size: Index, separator: cython.int, quote: cython.int) -> int:
    """The length of the CSV records that end within the first `size` bytes."""
    text: BytePointer = cython.address(data[0])
    whole: Index = 0
    at: Index = 0
    with cython.nogil:
        while at < size:
            found: BytePointer = cython.cast(BytePointer, memchr(text + at, quote, size - at))
            end: Index = found - text if found else size
            back: Index = end
            while back > at and text[back - 1] != ord("\n"):
                back -= 1
            whole = back if back > at else whole
            # A quote opens a string only at the start of a cell.
            back = end
            while back and text[back - 1] in b" \t" and not ends_cell(text[back - 1], separator):
                back -= 1
            opens: cython.bint = end < size and (back == 0 or ends_cell(text[back - 1], separator))
            at = skip_quoted(text, end, size) if opens else end + 1
    return whole


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def ends_word(byte: cython.uchar) -> cython.bint:
    return byte <= ord(" ") or byte in b",%'\"{}"


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_arff_token(text: BytePointer, at: Index) -> Index:
    """Skip separators and any comment, but not the end of the line."""
    while (text[at] <= ord(" ") and text[at] != ord("\n")) or text[at] == ord(","):
        at += 1
    if text[at] == ord("%"):
        while text[at] != ord("\n"):
            at += 1
    return at


@cython.final
@cython.cclass
class Scanner:
    """One scan's output arrays, which the caller makes large enough.

    `spelt` marks the columns whose numbers are tokens too. Each of those has tokens of its own;
    the others share theirs, as column -1. `slots` is a zeroed hash table, a power of two long.
    """

    spelt: Bytes
    values: cython.double[::1]
    lines: cython.int[::1]
    sorts: cython.int[:, ::1]
    spots: cython.int[::1]
    spot_tokens: cython.int[::1]
    token_columns: cython.int[::1]
    token_bounds: cython.int[::1]
    pool: cython.uchar[::1]
    slots: cython.int[::1]
    spot_count = cython.declare(Index, visibility="readonly")
    token_count = cython.declare(Index, visibility="readonly")
    sparse = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, spelt: object, values: object, lines: object, *arrays: object) -> None:
        self.spelt, self.values, self.lines = spelt, values, lines
        self.sorts, self.spots, self.spot_tokens, self.token_columns = arrays[:4]
        self.token_bounds, self.pool, self.slots = arrays[4:]
        self.token_bounds[0] = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def note_token(self, cell: BytePointer, size: Index, column: Index, spot: Index) -> cython.void:
        """Tokens are kept in the pool, each followed by a carriage return."""
        self.values[spot] = NAN
        if size == 0 or (size == 1 and cell[0] == ord("?")):
            return
        owner: cython.int = column if self.spelt[column] else -1
        mixed: Word = cython.cast(Word, owner + 2) * 1000003
        at: Index
        for at in range(size):
            mixed = (mixed ^ cell[at]) * 1540483477
        mask: Index = self.slots.shape[0] - 1
        slot: Index = ((mixed ^ (mixed >> 29)) * 1540483477 >> 24) & mask
        token: Index = self.slots[slot] - 1
        while token >= 0:
            start: Index = self.token_bounds[token]
            if (
                self.token_columns[token] == owner
                and self.token_bounds[token + 1] - start == size + 1
                and memcmp(cython.address(self.pool[start]), cell, size) == 0
            ):
                break
            slot = (slot + 1) & mask
            token = self.slots[slot] - 1
        if token < 0:
            token = self.token_count
            self.token_count += 1
            self.slots[slot] = token + 1
            self.token_columns[token] = owner
            start = self.token_bounds[token]
            memcpy(cython.address(self.pool[start]), cell, size)
            self.pool[start + size] = ord("\r")
            self.token_bounds[token + 1] = start + size + 1
        self.spots[self.spot_count] = spot
        self.spot_tokens[self.spot_count] = token
        self.spot_count += 1

    @cython.ccall
    def delimited(
        self, data: Bytes, separator: cython.int, quote: cython.int, mark: cython.int
    ) -> Index:
        """Scan CSV records, and return the number of rows."""
        text: BytePointer = cython.address(data[0])
        values: cython.p_double = cython.address(self.values[0])
        sorts: cython.p_int = cython.address(self.sorts[0, 0])
        spelt: BytePointer = cython.address(self.spelt[0])
        size: Index = data.shape[0]
        width: Index = self.spelt.shape[0]
        bare_mark: cython.int = -1 if mark == separator else mark
        at: Index = 0
        line: Index = 0
        rows: Index = 0
        sort: cython.int = 0
        value: cython.double = 0
        place: Index
        with cython.nogil:
            while at < size:
                self.lines[rows] = line
                column: Index = 0
                filled: cython.bint = False
                while True:
                    at = skip_padding(text, at, separator)
                    spot: Index = rows * width + column
                    quoted: cython.bint = text[at] == quote
                    end: Index = -1
                    if column < width and not spelt[column]:
                        end = read_number(
                            text,
                            at + quoted,
                            mark if quoted else bare_mark,
                            cython.address(value),
                            cython.address(sort),
                        )
                    if quoted and end >= 0:
                        end = end + 1 if text[end] == quote else -1
                    if end >= 0 and separator != ord(" "):
                        end = skip_padding(text, end, separator)
                    if end >= 0 and ends_cell(text[end], separator):
                        values[spot] = value
                        sorts[column * PLAIN_SORTS + sort] += 1
                        filled = True
                    else:
                        end = skip_quoted(text, at, size) if quoted else at
                        if end == size:
                            return -1
                        closed: Index = end
                        while not ends_cell(text[end], separator):
                            end += 1
                        length: Index = end - at
                        while length and text[at + length - 1] in b" \t":
                            length -= 1
                        if quoted:
                            if at + length != closed:
                                return -1
                            for place in range(at, closed):
                                line += text[place] == ord("\n")
                            length = 0 if length == 2 and width > 1 else length
                        filled |= length > 0
                        if column < width:
                            self.note_token(text + at, length, column, spot)
                        elif length:
                            return -1
                    column += 1
                    at = skip_padding(text, end, separator) if separator == ord(" ") else end
                    if text[at] == ord("\n"):
                        break
                    at += separator != ord(" ")
                if filled and column < width:
                    return -1
                rows += filled
                line += 1
                at += 1
        return rows

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def arff_cell(self, text: BytePointer, at: Index, column: Index, spot: Index) -> Index:
        """Read one value, and return where it ends."""
        sort: cython.int = 0
        end: Index
        if not self.spelt[column]:
            value: cython.p_double = cython.address(self.values[spot])
            end = read_number(text, at, ord("."), value, cython.address(sort))
            if end >= 0 and ends_word(text[end]):
                return end
        end = at
        if text[at] in b"'\"":
            end += 1
            while text[end] != text[at]:
                end += text[end] == ord("\\")
                if text[end] == ord("\n"):
                    return -1
                end += 1
            end += 1
        else:
            while not ends_word(text[end]):
                end += 1
        if end == at:
            return -1
        self.note_token(text + at, end - at, column, spot)
        return end

    @cython.ccall
    def arff(
        self,
        data: Bytes,
        starts: cython.longlong[::1],
        columns: cython.int[::1],
        weights: cython.double[::1],
    ) -> Index:
        """Scan ARFF rows, dense or sparse, and return their number. `weights` starts as ones."""
        text: BytePointer = cython.address(data[0])
        width: Index = self.spelt.shape[0]
        at: Index = 0
        line: Index = 0
        rows: Index = 0
        spot: Index = 0
        sort: cython.int = 0
        index: cython.double = 0
        with cython.nogil:
            starts[0] = 0
            while at < data.shape[0]:
                at = next_arff_token(text, at)
                if text[at] != ord("\n"):
                    sparse: cython.bint = text[at] == ord("{")
                    self.sparse |= sparse
                    at = next_arff_token(text, at + sparse)
                    column: Index = 0
                    while text[at] != ord("}") if sparse else column < width:
                        if sparse:
                            at = read_number(
                                text, at, -1, cython.address(index), cython.address(sort)
                            )
                            if at < 0 or sort or not ends_word(text[at]):
                                return -1
                            if not column <= index < width:
                                return -1
                            column = cython.cast(Index, index)
                            at = next_arff_token(text, at)
                        at = self.arff_cell(text, at, column, spot)
                        if at < 0:
                            return -1
                        columns[spot] = column
                        spot += 1
                        column += 1
                        at = next_arff_token(text, at)
                    at = next_arff_token(text, at + sparse)
                    if text[at] == ord("{"):
                        weight: cython.p_double = cython.address(weights[rows])
                        at = read_number(text, at + 1, ord("."), weight, cython.address(sort))
                        if at < 0 or text[at] != ord("}") or weight[0] < 0:
                            return -1
                        at = next_arff_token(text, at + 1)
                    if text[at] != ord("\n"):
                        return -1
                    self.lines[rows] = line
                    rows += 1
                    starts[rows] = spot
                line += 1
                at += 1
        return rows
