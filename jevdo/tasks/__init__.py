"""One reader per task-file format, and what a command reaches through them."""
