"""Talks to a board or an emulator. This runs on the controller's machine, which has the port."""
