"""Files to statements: one module per format."""
