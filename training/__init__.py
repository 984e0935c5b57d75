"""Scripts that make the shipped adapters and fit the weighing of studies."""
