"""What each coding agent loads, and its formats. Knows nothing of findings."""
