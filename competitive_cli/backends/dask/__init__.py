"""Tables on a Dask cluster.

The blocks lie in shards, each of which is the value of a future, and a pass is a task for each
shard. Dask chooses the workers, and moves, spills and recomputes the shards. They are made from
files in `files`, and from Dask arrays and data frames in `partitions`.

`distributed` is imported only where it is used: it is an extra, and is slow to load.
"""
