"""Choose a decision threshold, say how far to trust it, and apply it."""
