"""Observations as problems: grouped, counted, doubted and ranked. Pure, and without prose."""
