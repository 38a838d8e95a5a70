"""The algorithms: arrays in, arrays out. Nothing here knows of files, names or printing."""
