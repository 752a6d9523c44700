// The labels of some nodes, by their row in the list. Read-only.
// params:  $nodes
// returns: labels, rows
UNWIND range(0, size($nodes) - 1) AS row
MATCH (n) WHERE id(n) = $nodes[row]
RETURN labels(n) AS labels, collect(row) AS rows
