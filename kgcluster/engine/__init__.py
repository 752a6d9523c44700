"""Clustering, label search and scores: arrays in, arrays out."""
