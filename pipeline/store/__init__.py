"""Every path, and every read and write of results, local or remote."""
