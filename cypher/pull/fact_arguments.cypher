// The arguments of some fact nodes, one column for each link type and property. Read-only.
// params:  $nodes
// returns: labels, argument, facts, values (entities as node ids)
UNWIND $nodes AS node
MATCH (fact) WHERE id(fact) = node
UNWIND [(fact)-[link]->(entity) | [type(link), id(entity)]]
       + [key IN keys(fact) WHERE key <> '_sources' | [key, fact[key]]] AS argument
RETURN labels(fact) AS labels, argument[0] AS argument, collect(node) AS facts,
       collect(argument[1]) AS values
