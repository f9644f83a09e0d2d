"""Random River programs and data, for tests/differential.py."""
