"""Sets up what is needed and runs `sandik` with the given arguments, or its demo with none."""

import sys

from environment import become, prepare

if __name__ == "__main__":
    prepare("requirements.txt")
    become("sandik", *sys.argv[1:] or ["demo"])
