"""The schemes, their back ends and their self-checks."""
