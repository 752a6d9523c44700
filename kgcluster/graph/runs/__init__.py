"""Runs as nodes, links and blobs."""
