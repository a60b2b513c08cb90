"""Spec to plan."""
