"""The asv site."""
