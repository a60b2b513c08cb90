"""The measuring half of a scenario that takes an `implementation`."""
