"""The scratch checkout and its environment."""
