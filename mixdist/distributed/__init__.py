"""Tables that lie in Dask partitions. Each partition returns counts, by the same kernels."""
