"""Plain-text tools that keep offsets."""
