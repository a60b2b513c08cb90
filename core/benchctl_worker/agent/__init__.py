"""The agent: the one long-lived process on a host."""
