"""Every loop over rows: counting, assignment and pairwise distances, on arrays alone.

Array shapes use these names throughout the engine:

n, k             rows and clusters; m is the length of a second set of rows
p_cat, p_num, p  categorical columns, numeric columns, and both, the categorical ones first
n_slots          one *slot* for each level of each categorical column, and one for its missing value
n_groups         groups of categorical columns that are fused into one code (see `fusion`)
n_lines          one *line* for each combination of codes in each such group
k_pad, m_pad     k or m, rounded up to a multiple of the SIMD width (see `layout`)

Unless stated otherwise, `weights` and `labels` are (n,).
"""
