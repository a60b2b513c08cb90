"""What Windows does in a way of its own."""
