"""Scores spans of a passage for each slot."""
