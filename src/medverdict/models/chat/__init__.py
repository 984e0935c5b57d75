"""Chat models. LangChain's OpenAI client is slow to import, so only a first request imports it."""
