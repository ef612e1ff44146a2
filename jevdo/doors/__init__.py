"""Ways in other than the terminal: git hooks, GitHub, MCP, prompt hooks, and their installers."""
