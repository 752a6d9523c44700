// The id, table key and readable names of some nodes, in their order. Read-only.
// params:  $nodes
// returns: found, ids, keys, names ('' where there is none)
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
RETURN collect(node) AS found, collect(<<id>>) AS ids,
       collect(CASE WHEN n:KgEntity AND n._key IS NOT NULL THEN n._key ELSE '' END) AS keys,
       collect(coalesce(<<name>>, '')) AS names
