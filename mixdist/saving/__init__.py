"""One file for a result: a zip of JSON and plain arrays. Reading it runs no code."""
