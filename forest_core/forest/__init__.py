"""Learn a forest from a table, and choose its threshold."""
