"""Learn a forest from a table, and predict with it."""
