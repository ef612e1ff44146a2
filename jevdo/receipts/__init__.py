"""Records of runs, and when a pass may be reused."""
