"""Check health claims against the biomedical literature."""
