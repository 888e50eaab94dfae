"""The records, slot table, settings and errors that every stage shares."""
