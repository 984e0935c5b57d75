"""HTTP with retries, rate limits and a cache."""
