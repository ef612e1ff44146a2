"""Sharing a request with the user's coding agent."""
