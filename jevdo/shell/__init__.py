"""What a command line executes, and whether it checks, rewrites, installs or publishes."""
