"""Finds the documents that name a query's entity."""
