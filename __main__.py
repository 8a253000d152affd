"""`python -m afield`."""

from .cli.main import main

if __name__ == "__main__":
    main()
