"""One result as text, JSON or Markdown. Everything here returns strings."""
