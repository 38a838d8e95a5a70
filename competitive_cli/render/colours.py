"""The colours of the pictures and the page, chosen to survive colour blindness."""

from __future__ import annotations

from collections.abc import Sequence

INK = "#1f2933"
MUTED = "#5f6b7a"
RULE = "#d5dae1"
EMPTY = "#f0f2f5"
OTHER = "#b4bcc6"

# Okabe and Ito's set, with Paul Tol's indigo in place of black.
DISTINCT = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442")

# Each ramp changes steadily in lightness, so it also reads in grey. "value" is viridis.
RAMPS = {
    "distance": ("#fffbe0", "#d9efb5", "#8fd2ba", "#41b0c3", "#237fb7", "#24449c", "#0f1f5c"),
    "count": ("#cde3f6", "#a6cbea", "#76b0db", "#4590c6", "#1c68ad", "#0b3f80"),
    # For numbers on both sides of 0, which lies in the pale middle.
    "signed": ("#b35806", "#f1a340", "#fee0b6", "#f7f7f7", "#cde3f6", "#4590c6", "#0b3f80"),
    "value": (
        *("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c"),
        *("#28ae80", "#5ec962", "#addc30", "#fde725"),
    ),
}


def category_colours(count: int) -> list[str]:
    """Past the distinct colours come their tints and shades, which need a second cue."""
    rounds = ((0.0, 0), (0.6, 255), (0.45, 0), (0.82, 255))
    return [
        _mixed(DISTINCT[at % len(DISTINCT)], *rounds[at // len(DISTINCT) % len(rounds)])
        for at in range(count)
    ]


def palette_indices(codes: Sequence[int], size: int) -> Sequence[int]:
    """Groups keep their colours from picture to picture, where they can still be told apart."""
    room = len(DISTINCT) if len(codes) <= len(DISTINCT) else size
    return codes if max(codes, default=0) < room else range(len(codes))


def _mixed(colour: str, share: float, grey: int) -> str:
    parts = bytes.fromhex(colour[1:])
    return "#" + bytes(round(part + share * (grey - part)) for part in parts).hex()
