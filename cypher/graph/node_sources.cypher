// The first source of each of these nodes that kgcluster loaded. Read-only.
// params:  $nodes
// returns: source, nodes
MATCH (node:KgEntity) WHERE id(node) IN $nodes
RETURN node._sources[0] AS source, collect(id(node)) AS nodes
