"""Where the blocks of a table live and their passes run: memory, disk or Dask."""
