"""The Python API, in the style of scikit-learn."""
