// The links of some nodes in one direction, with the keys of their properties. Read-only.
// A row and a node travel as one number. Links of a single type need no grouping, which is slow.
// params:  $nodes, $width (above every node id)
// returns: pairs, keys (lists), and perhaps type
UNWIND range(0, size($nodes) - 1) AS row
MATCH (n) WHERE id(n) = $nodes[row]
WITH n, row * $width AS start
MATCH (n)<<link>>(end)
RETURN collect(start + id(end)) AS pairs, <<keys>> AS keys<<by_type>>
