"""Hands the user's function or statement to the timing engine."""
