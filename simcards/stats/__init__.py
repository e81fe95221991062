"""From counts to estimates, intervals, verdicts and ratings. Nothing here knows a game."""
