"""What studies find: typed rows, how each table is shown, and the words for them. Nothing here knows a game."""
