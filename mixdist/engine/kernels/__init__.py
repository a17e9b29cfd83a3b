"""The compiled loops. Import one of these modules where it is used: it brings in numba.

Kernels take arrays, allocate nothing and check nothing, so each has one caller in the engine
that gets the shapes right. They compile on first use and are then cached on disk.
"""
