"""Derives what the rules imply, stores it beside the data, and keeps it fresh."""
