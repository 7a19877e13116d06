"""Tests of the shared workflows."""
