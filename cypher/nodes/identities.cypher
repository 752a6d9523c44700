// What could identify some nodes in a query that has to outlive their internal ids. Read-only.
// params:  $nodes, $keys
// returns: labels, values (one for each key), element
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
RETURN labels(n) AS labels, [key IN $keys | n[key]] AS values, elementId(n) AS element
