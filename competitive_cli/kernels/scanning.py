"""Lines of CSV and ARFF cut into cells: the fast path, for well-formed text.

The text is UTF-8, has no carriage return and ends in a line feed. Plain numbers are read here.
Every other cell becomes a token, listed once however often it occurs, whose meaning is left to
Python. A scan gives up with -1 on whatever the exact readers should see.
"""

import dataclasses

import cython
from cython.cimports.libc.math import NAN
from cython.cimports.libc.string import memchr, memcmp, memcpy

from .constants import PLAIN_TYPES, WHOLE
from .declarations import BytePointer, Bytes, Index
from .decorators import c_function, c_inline
from .digits import UInt64, read_number
from .texts import hash_text


@c_inline
def skip_padding(text: BytePointer, at: Index, separator: cython.int) -> Index:
    while text[at] == ord(" ") or (text[at] == ord("\t") and separator != ord("\t")):
        at += 1
    return at


@c_inline
def ends_cell(byte: cython.uchar, separator: cython.int) -> cython.bint:
    """A space for a separator stands for any run of spaces and tabs."""
    return byte == separator or byte == ord("\n") or (separator == ord(" ") and byte == ord("\t"))


@c_inline
def cell_end(text: BytePointer, at: Index, size: Index, separator: cython.int) -> Index:
    """Eight bytes at a time are passed over while none is a separator, a tab or a line's end."""
    ones: UInt64 = cython.cast(UInt64, -1) // 255
    word: UInt64 = 0
    while at + 8 <= size:
        memcpy(cython.address(word), text + at, 8)
        other: UInt64 = word ^ ones * separator
        if ((other - ones) & ~other | (word - ones * 11) & ~word) & ones << 7:
            break
        at += 8
    while not ends_cell(text[at], separator):
        at += 1
    return at


@c_inline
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


@c_inline
def ends_word(byte: cython.uchar) -> cython.bint:
    return byte <= ord(" ") or byte in b",%'\"{}"


@c_inline
def next_arff_token(text: BytePointer, at: Index) -> Index:
    """Skip separators and any comment, but not the end of the line."""
    while (text[at] <= ord(" ") and text[at] != ord("\n")) or text[at] == ord(","):
        at += 1
    if text[at] == ord("%"):
        while text[at] != ord("\n"):
            at += 1
    return at


@cython.final
@dataclasses.dataclass(eq=False, repr=False)
@cython.cclass
class Scanner:
    """One scan's output arrays, which the caller makes large enough.

    A token's cell is NaN in `values`; `spots` lists those places, and `spot_tokens` their tokens.
    """

    # The columns whose numbers are tokens too. Each of those has its separate tokens; the other
    # columns share theirs, as column -1.
    as_text: Bytes
    values: cython.double[::1]
    lines: cython.int[::1]  # by row
    type_counts: cython.int[:, ::1]  # [column][type of plain number]
    spots: cython.int[::1]
    spot_tokens: cython.int[::1]
    token_columns: cython.int[::1]
    token_bounds: cython.int[::1]  # in `pool`
    pool: cython.uchar[::1]  # the tokens, end to end
    slots: cython.int[::1]  # a zeroed hash table of the tokens, a power of two long
    spot_count: Index = 0
    token_count: Index = 0
    sparse: cython.bint = False

    @c_function
    def add_token(self, cell: BytePointer, size: Index, column: Index, spot: Index) -> cython.void:
        """List the cell, unless it is missing, and its token, unless that is listed already."""
        self.values[spot] = NAN
        if size == 0 or (size == 1 and cell[0] == ord("?")):
            return
        token_column: cython.int = column if self.as_text[column] else -1
        mask: Index = self.slots.shape[0] - 1
        slot: Index = hash_text(cell, size, token_column << 8) & mask
        token: Index = self.slots[slot] - 1
        while token >= 0:
            start: Index = self.token_bounds[token]
            if (
                self.token_columns[token] == token_column
                and self.token_bounds[token + 1] - start == size
                and memcmp(cython.address(self.pool[start]), cell, size) == 0
            ):
                break
            slot = (slot + 1) & mask
            token = self.slots[slot] - 1
        if token < 0:
            token = self.token_count
            self.token_count += 1
            self.slots[slot] = token + 1
            self.token_columns[token] = token_column
            start = self.token_bounds[token]
            memcpy(cython.address(self.pool[start]), cell, size)
            self.token_bounds[token + 1] = start + size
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
        type_counts: cython.p_int = cython.address(self.type_counts[0, 0])
        as_text: BytePointer = cython.address(self.as_text[0])
        size: Index = data.shape[0]
        width: Index = self.as_text.shape[0]
        bare_mark: cython.int = -1 if mark == separator else mark
        at: Index = 0
        line: Index = 0
        rows: Index = 0
        number_type: cython.int = 0
        value: cython.double = 0
        with cython.nogil:
            self.token_bounds[0] = 0
            while at < size:
                self.lines[rows] = line
                column: Index = 0
                filled: cython.bint = False
                while True:
                    at = skip_padding(text, at, separator)
                    spot: Index = rows * width + column
                    quoted: cython.bint = text[at] == quote
                    end: Index = -1
                    if column < width and not as_text[column]:
                        end = read_number(
                            text,
                            at + quoted,
                            mark if quoted else bare_mark,
                            cython.address(value),
                            cython.address(number_type),
                        )
                    if quoted and end >= 0:
                        end = end + 1 if text[end] == quote else -1
                    if end >= 0 and separator != ord(" "):
                        end = skip_padding(text, end, separator)
                    if end >= 0 and ends_cell(text[end], separator):
                        values[spot] = value
                        type_counts[column * PLAIN_TYPES + number_type] += 1
                        filled = True
                    else:
                        # The cell is no plain number, so it becomes a token.
                        end = skip_quoted(text, at, size) if quoted else at
                        if end == size:
                            return -1
                        closed: Index = end
                        end = cell_end(text, end, size, separator)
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
                            self.add_token(text + at, length, column, spot)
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

    @c_inline
    def arff_cell(self, text: BytePointer, at: Index, column: Index, spot: Index) -> Index:
        """Read one value, and return where it ends."""
        number_type: cython.int = 0
        end: Index
        if not self.as_text[column]:
            value: cython.p_double = cython.address(self.values[spot])
            end = read_number(text, at, ord("."), value, cython.address(number_type))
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
        self.add_token(text + at, end - at, column, spot)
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
        width: Index = self.as_text.shape[0]
        at: Index = 0
        line: Index = 0
        rows: Index = 0
        spot: Index = 0
        number_type: cython.int = 0
        index: cython.double = 0
        with cython.nogil:
            self.token_bounds[0] = starts[0] = 0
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
                                text, at, -1, cython.address(index), cython.address(number_type)
                            )
                            if at < 0 or number_type != WHOLE or not ends_word(text[at]):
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
                        at = read_number(
                            text, at + 1, ord("."), weight, cython.address(number_type)
                        )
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
