"""The controller's end of a target: one connection to an agent, which starts the workers."""
