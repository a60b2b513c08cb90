"""Times a Python callable."""
