"""Encoders, which turn a table's cells into the codes and scaled numbers of the engine."""
