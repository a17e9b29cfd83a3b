"""What users read: summaries of results."""
