"""Actions, their schema, their implementation and their review."""
