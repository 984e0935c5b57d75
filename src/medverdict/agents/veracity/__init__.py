"""Judges one sub-claim from its passages."""
