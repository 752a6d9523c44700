"""`python -m kgcluster` is the `kgcluster` command."""

from kgcluster.cli.main import main

if __name__ == "__main__":
    main()
