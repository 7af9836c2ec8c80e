"""A literal, because a package shipped to a cluster has no metadata."""

__version__ = "0.1.0"
