// The values on the links of some nodes, in one direction. Read-only.
// params:  $nodes, $reserved (keys that hold no predicate)
// returns: type, key, rows, ends, values
UNWIND range(0, size($nodes) - 1) AS row
MATCH (n) WHERE id(n) = $nodes[row]
MATCH (n)<<link>>(end)
UNWIND [key IN keys(link) WHERE NOT key IN $reserved] AS key
UNWIND link[key] AS value
RETURN type(link) AS type, key, collect(row) AS rows, collect(id(end)) AS ends,
       collect(value) AS values
