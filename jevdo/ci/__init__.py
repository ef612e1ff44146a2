"""From GitHub workflows to a lint plan."""
