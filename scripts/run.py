"""Runs a simcards command, by default `ask hide-maija`, and sets everything up first if need be."""

import sys

from environment import hand_over, prepared_python

if __name__ == "__main__":
    hand_over(prepared_python(), "-m", "simcards", *(sys.argv[1:] or ["ask", "hide-maija"]))
