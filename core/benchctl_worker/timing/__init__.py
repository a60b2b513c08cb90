"""The timing engine, for short operations."""

#: The name of the worker that gives turns to arms in other processes.
INTERLEAVER = "interleaver"
