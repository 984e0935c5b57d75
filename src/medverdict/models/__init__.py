"""The local models: embedder, cross-encoders and NLI judge."""
