"""From a table and options to a model: resolving what was left open, and running the core."""
