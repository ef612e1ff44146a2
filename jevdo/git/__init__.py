"""The only code that calls git or pygit2."""
