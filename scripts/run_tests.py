"""Runs the tests, setting everything up first if need be. Arguments go to pytest."""

import os
import subprocess
import sys

from environment import ROOT, hand_over, prepared_python

if __name__ == "__main__":
    python = prepared_python("dev")
    os.chdir(ROOT)
    # Tests start many processes, which would each parse the source again where Python writes no bytecode.
    subprocess.run([python, "-m", "compileall", "-q", "simcards"], check=True)
    hand_over(python, "-m", "pytest", "-q", "--numprocesses=2", "--dist=loadfile", *sys.argv[1:])
