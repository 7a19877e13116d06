"""Defaults that nodes, commands and estimators share. Dialogs load them, so they import nothing."""

IMPUTER_TREES = 100
IMPUTER_ROUNDS = 10
DISTANCE_ROWS = 1000
