"""The `jev` command: click and the terminal."""
