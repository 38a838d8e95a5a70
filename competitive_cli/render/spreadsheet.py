"""Text that is safe to open in a spreadsheet."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A signed number, or signs with nothing to work on, as in the grades +, ++ and +/-.
_NO_FORMULA = r"[-+](\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+/ ]+|[=@]"


def as_inert(text: str) -> str:
    """`text`, with a leading apostrophe if a spreadsheet would run it as a formula."""
    runs = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
    return "'" + text if runs and not re.fullmatch(_NO_FORMULA, text) else text
