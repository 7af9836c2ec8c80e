"""A literal, because a package shipped to a cluster has no metadata."""

__version__ = "1.0.0"
