"""Formulas: small pure functions that know nothing of the pipeline."""
