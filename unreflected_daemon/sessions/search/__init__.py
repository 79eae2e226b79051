"""The search index. Asking it imports no reader and no model, so that a search starts quickly."""
