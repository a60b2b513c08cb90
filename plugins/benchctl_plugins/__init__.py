"""The built-in scenarios, targets and importers, a subpackage each."""
