"""Terms, rules and concepts, and their text. Knows nothing of Neo4j."""
