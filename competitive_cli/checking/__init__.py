"""Saved outputs compared with new ones."""
