"""The graphs that join the agents into a check."""
