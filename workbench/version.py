"""The version of this release."""

__version__ = "2.2.0"
