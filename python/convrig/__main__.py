"""`python -m convrig` is the `convrig` command."""

from ._program import main

main()
