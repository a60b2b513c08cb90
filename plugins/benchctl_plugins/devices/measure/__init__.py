"""Measures microcontrollers. For a device, this runs on the controller's machine."""
