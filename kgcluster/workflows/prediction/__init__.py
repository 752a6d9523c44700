"""Predicting a target, and measuring how well that works."""
