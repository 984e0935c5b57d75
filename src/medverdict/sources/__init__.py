"""Where documents come from: remote services and the local library."""
