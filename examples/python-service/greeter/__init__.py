"""A small HTTP service that greets."""

VERSION = "1.0.0"
