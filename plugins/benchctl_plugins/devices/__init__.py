"""Serial and emulated devices."""
