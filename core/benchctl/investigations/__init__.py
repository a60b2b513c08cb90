"""Questions that take many runs, or trials of their own: which commit, and which function."""
