"""Finds and loads plugins, and checks what they offer."""
