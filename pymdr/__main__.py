import sys

from pymdr.cli.supervisor import run_program

if __name__ == "__main__":
    sys.exit(run_program())
