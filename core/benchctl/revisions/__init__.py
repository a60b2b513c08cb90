"""Reads the user's git repository. Nothing here writes into it."""
