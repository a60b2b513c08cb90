"""Other tools' result files to stored runs."""
