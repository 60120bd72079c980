"""`python -m diskbm25`."""

from .cli import main

if __name__ == "__main__":
    main()
