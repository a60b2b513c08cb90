"""benchctl."""
