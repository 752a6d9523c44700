// The values of some nodes, one by one. Read-only.
// params:  $nodes, $keys (a map with the wanted keys as keys), $reserved (keys that hold no
//          predicate on a loaded node)
// returns: key, rows, values
UNWIND range(0, size($nodes) - 1) AS row
MATCH (n) WHERE id(n) = $nodes[row]
UNWIND [key IN keys(n) WHERE $keys[key] AND NOT (key IN $reserved AND n:KgEntity)] AS key
UNWIND n[key] AS value
RETURN key, collect(row) AS rows, collect(value) AS values
