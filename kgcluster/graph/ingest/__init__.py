"""Statements into the graph and out again. Every node and link knows which sources state it."""
