"""Sessions and logs as observations. Pure: no prose, and no file but its own table of messages."""
