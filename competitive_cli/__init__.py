"""Competitive learning: self-organising maps and LVQ networks."""

__version__ = "0.1.0"
