"""Submit, follow, cancel and erase runs, one at a time or in batches."""
