"""Runs a simcards command, setting everything up first if need be. With no arguments: `ask hide-maija`."""

import sys

from environment import hand_over, prepared_python

if __name__ == "__main__":
    hand_over(prepared_python(), "-m", "simcards", *(sys.argv[1:] or ["ask", "hide-maija"]))
