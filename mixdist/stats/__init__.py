"""Textbook statistics on plain arrays. Nothing here knows of tables, measures or fits."""
