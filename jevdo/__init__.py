"""A git-native library of reviewed Actions, and a hook toolkit."""

__version__ = "0.1.0"
