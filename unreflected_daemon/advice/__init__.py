"""What to do about a problem, and the briefs that ask a model. Pure."""
