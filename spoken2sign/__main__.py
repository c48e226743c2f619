import sys

from spoken2sign.cli import main

if __name__ == "__main__":
    sys.exit(main())
