"""Lab Streaming Layer streams."""
