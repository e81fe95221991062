"""One module for each command, with its function, plans, rows, words and charts. A large one is a folder."""
