"""Networks and their training, sampling search and exact endings, each written once for any game."""
