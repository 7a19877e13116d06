"""Classify new rows, whatever gaps they have."""
