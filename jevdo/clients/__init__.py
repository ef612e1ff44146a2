"""HTTP to Jev and the judges."""
