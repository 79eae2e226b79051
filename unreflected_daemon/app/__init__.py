"""Joins the pure parts to the disk: loads sessions and project files, then analyses them."""
