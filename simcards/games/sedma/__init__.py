"""Sedma. Its public names are in `simcards.sedma`."""
