"""ChaCha rounds on small packets."""
