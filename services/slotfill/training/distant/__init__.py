"""Distant supervision: labelled records from infoboxes and from judged TAC queries."""
