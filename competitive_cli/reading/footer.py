"""The notes that close a table."""

from __future__ import annotations

from competitive_cli.reading.records import Record, broad_type, is_comment

_NOTE_STARTS = ("# ", "##", "* ", "(", "```", "\x1a", "--", "©")


def notes_start(records: list[Record]) -> int:
    """Among the last records of a table, where its closing notes begin."""
    end = len(records)
    wide = any(record.filled > 1 for record in records)
    for at in range(len(records) - 1, 0, -1):
        record, first = records[at], records[at].cells[0]
        comment = is_comment(first) and len(record.cells) != len(records[0].cells)
        lone = wide and record.filled == 1 and broad_type(first) == "word"
        if not (lone or comment or first in ("```", "\x1a")):
            break
        sentence = len(record.cells) == 1 and first.count(" ") > 1
        note = sentence or ": " in first or first.startswith(_NOTE_STARTS)
        if comment or note or record.after_blank:
            end = at
    return end
