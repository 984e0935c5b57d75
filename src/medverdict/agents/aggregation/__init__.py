"""Joins the verdicts of the parts by three-valued logic."""
