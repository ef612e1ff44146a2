"""`python -m jevdo`."""

from jevdo.cli.main import main

main()
