"""How many rows each step works on when the table is too large for it.

A step whose cost grows with the square of the rows, or that is repeated many times, takes a seeded
sample of the size given here. Whatever is shown from a sample says so.
"""

# Fitting. Starts only have to find the right basin, and the best of them then goes on to all rows.
KMEANS_PP_ROWS = 2048  # among which k-means++ chooses, with 10 more for each cluster
LCA_START_ROWS = 20_000
HYBRID_START_ROWS = 4000
PAM_START_ROWS = 1000  # so few that the starts can share one matrix of distances
PAM_SWAP_ROWS = 10_000  # for the last swaps, past `max_rows`
CHOICE_OF_K_ROWS = 2000  # a bound also keeps the chosen k from drifting upwards as rows grow
MEDOID_ROWS = 5000  # of one cluster, when an algorithm gives no centers
MEAN_DISTANCE_ROWS = 2000  # for the distance between two rows that share no column
MISSING_PATTERN_ROWS = 1000  # enough to see a pattern that a twentieth of the rows have

# Reading.
DASK_ROWS = 20_000  # kept in memory, for starts, medians and diagnostics
QUANTILES = 4096  # that stand for the distribution of a numeric column

# Diagnostics. At 2,000 rows, a mean silhouette has a standard error of about 0.01 or less.
RESAMPLED_ROWS = 2000  # for the bootstrap, the test of structure, and estimated means
SHUFFLED_ROWS = 1000  # for the baseline that every summary shows, in all its copies together
SILHOUETTE_ROWS = 5000  # a mean width is exact up to here, and so many serve as the reference
EXACT_SILHOUETTE_ROWS = 30_000  # each row's own width is exact up to here, under any measure
EXACT_TIES_STEPS = 10**7  # rows times columns times k: a few hundredths of a second
MAP_ROWS = 1000  # classical scaling is cubic in the rows
SLOW_MAP_ROWS = 300  # under a measure that calls Python for each pair
QUARTILE_PAIRS = 1_000_000  # for the quartiles in the summary of distances

# Comparing. These are smaller, since every method repeats them.
JUDGED_ROWS = 2000  # for each method's fit
BOOTSTRAP_ROWS = 400  # for its stability
CORRELATED_ROWS = 300  # whose 45,000 pairs give the correlation between two measures
