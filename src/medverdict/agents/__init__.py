"""The subgraphs of a check. They do not import one another."""
