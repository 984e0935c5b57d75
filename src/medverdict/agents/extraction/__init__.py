"""Draws the claims from an article: each stands alone, has a type, and knows its place."""
