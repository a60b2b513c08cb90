"""The timing engine, for short operations."""
