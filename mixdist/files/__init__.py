"""Read data files into DataFrames whose dtypes carry the columns' kinds."""
