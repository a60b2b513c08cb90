"""Other tools' result files."""
