"""A server that runs throughout a repeat, for the scenarios that time the user's own code."""
