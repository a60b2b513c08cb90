"""Finds the literal secrets in what a user wrote, and masks them wherever they turn up."""
