// The loaded links of one type from these nodes, each as [link, start, end, properties]. Read-only.
// params:  $starts, $type
// returns: links
UNWIND $starts AS node
MATCH (start)-[link]->(end)
WHERE id(start) = node AND type(link) = $type AND link._sources IS NOT NULL
RETURN collect([id(link), node, id(end), properties(link)]) AS links
