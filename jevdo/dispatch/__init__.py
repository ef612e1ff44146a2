"""The use cases, shared by every door."""
