// Loaded entities by their ids, through the index. Read-only.
// params:  $ids
// returns: ids, nodes
MATCH (n:KgEntity) WHERE n.id IN $ids
RETURN collect(n.id) AS ids, collect(id(n)) AS nodes
