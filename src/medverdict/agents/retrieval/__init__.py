"""Finds the passages that bear on one sub-claim."""
