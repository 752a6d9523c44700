// The nodes that links of some types point at. Read-only.
// returns: nodes
MATCH ()-[:<<types>>]->(target)
RETURN collect(DISTINCT id(target)) AS nodes
