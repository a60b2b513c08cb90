"""Plan to trials: the run loop."""
