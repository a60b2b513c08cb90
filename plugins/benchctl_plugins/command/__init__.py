"""Times a program."""
