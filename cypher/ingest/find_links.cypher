// The loaded links of one type from these nodes to those, each as [link, start, end, properties].
// Read-only.
// params:  $starts, $ends, $type
// returns: links
MATCH (start)-[link]->(end)
WHERE id(start) IN $starts AND id(end) IN $ends
  AND type(link) = $type AND link._sources IS NOT NULL
RETURN collect([id(link), id(start), id(end), properties(link)]) AS links
