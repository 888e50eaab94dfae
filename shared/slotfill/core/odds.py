"""Probabilities to log odds and back."""

import math


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
