"""Writes the shared workflows in workflows/."""
