"""Readers of corpora, queries and schemas, and writers of results. A format's library loads when it is first met."""
