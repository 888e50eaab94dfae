"""Readers and writers of corpora, queries and runs."""
