"""The one gate from a proposal to a checked fix, whoever wrote it; and verdicts. Pure."""
