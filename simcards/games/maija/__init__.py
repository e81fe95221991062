"""Musta Maija. Its public names are in `simcards.maija`."""
