"""One SQLite file in the git directory."""
