"""The known cure at the moment of failure. Only `remedies` may import the analysis."""
