"""The KNIME nodes, one per file. They hold no statistics.

Dialogs must open quickly, so whatever needs numba, SciPy or matplotlib is imported in `execute`.
"""
