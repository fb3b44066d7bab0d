"""`python -m leitai`."""

from leitai.cli import main

if __name__ == "__main__":
    main()
