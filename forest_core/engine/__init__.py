"""The tree kernels. They take plain arrays and trust them: callers validate."""
