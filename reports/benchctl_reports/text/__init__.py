"""Figures, names and sentences, as every view writes them."""
