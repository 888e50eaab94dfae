"""Scores runs against TAC keys, and models against labelled records."""
