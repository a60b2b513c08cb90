"""What a plugin fills in: scenarios, targets, importers, report formats and hooks."""
