"""Text with one record on each line, whose columns are known only once all have been seen."""

from __future__ import annotations

import re
from collections.abc import Iterator

from competitive_cli.reading.lines import Lines, TextReader

# Fixed, so that what a survey finds does not depend on the size of the chunks.
SURVEY_BYTES = 2**16


def line_batches(text: TextReader, size: int) -> Iterator[Lines]:
    return text.batches(
        size, lambda data, reach: data.rfind(b"\n", 0, reach) + 1, lambda start: iter(start.split())
    )


def without_comments(batch: Lines, starts: tuple[bytes, ...]) -> Lines:
    """Lines that start so become blank, so that the others keep their numbers."""
    if not any(start in batch.data for start in starts):
        return batch
    comment = rb"(?m)^[ \t]*(%b).*" % b"|".join(map(re.escape, starts))
    return batch._replace(data=re.sub(comment, b"", batch.data))


def numbered_lines(batch: Lines) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, stripped."""
    lines = map(bytes.strip, batch.data.split(b"\n"))
    return (pair for pair in enumerate(lines, batch.line) if pair[1])


def all_lines(text: TextReader) -> Iterator[tuple[int, bytes]]:
    for batch in line_batches(text, SURVEY_BYTES):
        yield from numbered_lines(batch)


def rewound(text: TextReader) -> TextReader:
    """A reader of the same text from its start."""
    text.stream.seek(0)
    return TextReader(text.stream, text.context)
