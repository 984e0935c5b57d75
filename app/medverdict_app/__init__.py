"""The doors: they parse, call `Checker` and render."""
