"""What several plugins use, and any other may: see docs/plugins.md. This is not a plugin."""
