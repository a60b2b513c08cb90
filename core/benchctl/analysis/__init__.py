"""Trials to a result."""
