"""Cards, games, dealing and hand evaluation. No Ray, and no I/O but the cache of compiled code."""
