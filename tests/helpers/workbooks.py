"""Workbooks in the formats that no test dependency writes."""

import datetime
import struct
import zipfile

_DAY_ZERO = datetime.datetime(1899, 12, 30)
_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_ods(path, **sheets):
    """Each sheet is the XML of its rows."""
    tables = (
        f'<table:table table:name="{name}">{xml}</table:table>' for name, xml in sheets.items()
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:spreadsheet>{''.join(tables)}</office:spreadsheet>")
    return path


def ods_row(*cells, repeated=1):
    xml = "".join(cell if str(cell).startswith("<") else ods_cell(cell) for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{repeated}">{xml}</table:table-row>'


def ods_cell(value=None, tag="table-cell", **counts):
    """`counts` are such as rows_spanned and columns_repeated."""
    xml = "".join(f' table:number-{key.replace("_", "-")}="{n}"' for key, n in counts.items())
    if isinstance(value, str):
        xml += f' office:value-type="string" office:string-value="{value}"'
    elif value is not None:
        xml += f' office:value-type="float" office:value="{value}"'
    return f'<table:{tag} table:style-name="bold"{xml}/>'


def write_xlsb(path, **sheets):
    """Each sheet is its rows and its merged ranges, as (top, bottom, left, right) from 0.

    Each also gets a formatted empty cell in its farthest corner.
    """
    numbered = list(enumerate(sheets, 1))
    listed = [
        _record(156, struct.pack("<II", 0, at), _text(f"r{at}"), _text(name))
        for at, name in numbered
    ]
    # The second style is that of dates.
    styles = [_record(47, struct.pack("<HH12x", 0, number_format)) for number_format in (0, 22)]
    links = [(f"r{at}", "worksheet", f"worksheets/sheet{at}.bin") for at, _ in numbered]
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", _links([("r0", "officeDocument", "xl/workbook.bin")]))
        book.writestr("xl/_rels/workbook.bin.rels", _links([*links, ("s", "styles", "styles.bin")]))
        book.writestr("xl/workbook.bin", _group(131, _group(143, *listed), _record(157, bytes(26))))
        book.writestr("xl/styles.bin", _group(278, _group(617, *styles, counted=True)))
        for at, name in numbered:
            book.writestr(f"xl/worksheets/sheet{at}.bin", _sheet(*sheets[name]))
    return path


def _sheet(rows, merged):
    records = []
    for number, row in enumerate(rows):
        records.append(_record(0, struct.pack("<I13x", number)))
        records += [_cell(column, value) for column, value in enumerate(row) if value is not None]
    records += [
        _record(0, struct.pack("<I13x", 2**20 - 1)),
        _record(1, struct.pack("<II", 16383, 1)),
    ]
    size = _record(148, struct.pack("<4I", 0, 2**20 - 1, 0, 16383))
    ranges = [_record(176, struct.pack("<4I", *each)) for each in merged]
    return _group(129, size, _group(145, *records), _group(177, *ranges, counted=True))


def _cell(column, value):
    place = struct.pack("<II", column, isinstance(value, datetime.datetime))
    if isinstance(value, str):
        return _record(6, place, _text(value))
    if isinstance(value, bool):
        return _record(4, place, bytes([value]))
    if isinstance(value, datetime.datetime):
        value = (value - _DAY_ZERO) / datetime.timedelta(1)
    return _record(5, place, struct.pack("<d", value))


def _group(kind, *records, counted=False):
    """The record that ends a group is of the kind after the one that begins it."""
    count = struct.pack("<I", len(records)) if counted else b""
    return _record(kind, count) + b"".join(records) + _record(kind + 1)


def _record(kind, *fields):
    return _varint(kind) + _varint(sum(map(len, fields))) + b"".join(fields)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _text(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def _links(links):
    xml = "".join(
        f'<Relationship Id="{key}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for key, kind, target in links
    )
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{xml}</Relationships>'
