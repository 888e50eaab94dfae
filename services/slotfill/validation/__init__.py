"""Turns candidates into one ranked, merged answer per slot."""
