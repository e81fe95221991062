"""Sampling search and exact endgames, written once for every game.

Compiled code can't be handed functions, so each algorithm is a closure over a game's engine and its `Lookahead`.
"""
