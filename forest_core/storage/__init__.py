"""The stored form of models, thresholds and imputers. See docs/formats.md."""
