"""Checks that apply to every scenario's numbers."""
