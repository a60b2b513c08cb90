"""Builds C on a target, and holds the ChaCha in C that hosts and firmware both compile."""
