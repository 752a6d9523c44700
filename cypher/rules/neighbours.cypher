// The nodes next to some nodes, over links of some types. Read-only.
// params:  $nodes, $types
// returns: nodes
UNWIND $nodes AS node
MATCH (x) WHERE id(x) = node
MATCH (x)-[link]-(y) WHERE type(link) IN $types
RETURN collect(DISTINCT id(y)) AS nodes
