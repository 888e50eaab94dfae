"""Finds sentences, tokens, names and the mentions of a query's entity."""
