"""The rules that recognize what a column or a table is, where its dtypes do not say."""
