"""Exact integrals, sums, preimages and signs over regions. Knows no probability."""
