// Some entities, to suggest a name from. Read-only.
// params:  $limit
// returns: nodes
MATCH (n:<<carrier>>)
WITH n LIMIT $limit
RETURN collect(id(n)) AS nodes
