// The links of some nodes, in one direction, with the keys of their properties. Read-only.
// params:  $nodes
// returns: type, keys, rows, ends
UNWIND range(0, size($nodes) - 1) AS row
MATCH (n) WHERE id(n) = $nodes[row]
MATCH (n)<<link>>(end)
RETURN type(link) AS type, <<keys>> AS keys, collect(row) AS rows, collect(id(end)) AS ends
