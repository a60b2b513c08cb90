"""The terminal summary."""
