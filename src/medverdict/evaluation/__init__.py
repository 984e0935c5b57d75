"""Measuring the pipeline on labelled claims: data sets, metrics and reports."""
