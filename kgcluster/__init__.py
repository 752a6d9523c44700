"""Find the groups in a knowledge graph, and say what they mean."""
