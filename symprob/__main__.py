"""`python -m symprob`."""

from symprob.cli import main

main(prog_name="symprob")
