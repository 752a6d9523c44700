"""What the public API returns: plain data that any layer may import."""
