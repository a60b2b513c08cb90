"""Runs on a target."""
