"""Timing leakage."""
