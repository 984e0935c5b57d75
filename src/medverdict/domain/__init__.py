"""Typed requests, claims, documents, verdicts, events and errors. No I/O."""
