"""What runs on the target: the back ends, the constructions on top of them, and their checks."""
