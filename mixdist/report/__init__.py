"""What users read: summaries, plots and reports of results."""
