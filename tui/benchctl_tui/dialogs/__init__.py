"""The screens that open over a page."""
