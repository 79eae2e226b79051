"""The optional language model: an OpenAI-compatible endpoint, or a command."""
