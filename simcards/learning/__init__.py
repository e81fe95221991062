"""Players that learn: a small network that scores moves, and its training. Written once, for any game."""
