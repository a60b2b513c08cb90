"""BitTorrent Message Stream Encryption."""
