"""The release number of both packages."""

__version__ = "0.1.0"
