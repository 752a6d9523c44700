"""The methods of `KnowledgeGraph`, grouped by job."""
