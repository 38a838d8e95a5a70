"""From a table and options to a model: resolve the options, run the core, cross-validate."""
