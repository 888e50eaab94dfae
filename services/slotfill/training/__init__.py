"""Data sets, distant supervision, trainers and scoring."""
