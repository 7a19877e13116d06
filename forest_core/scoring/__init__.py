"""How good predictions and probabilities are."""
