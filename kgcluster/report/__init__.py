"""Results as terminal text, HTML, exports and Browser queries."""
