// All that lies above some nodes in a hierarchy. Read-only. Ends on cycles, and since DISTINCT
// follows at once, Neo4j visits each ancestor once however many paths lead to it.
// rule:    above(T, A) :- up(T, A).   above(T, A) :- up(T, P), above(P, A).
// params:  $nodes
// returns: rows (positions in $nodes), ancestors
UNWIND range(0, size($nodes) - 1) AS row
MATCH (term) WHERE id(term) = $nodes[row]
CALL (term) {
  MATCH <<path>>
  RETURN DISTINCT ancestor
}
WITH row, ancestor WHERE ancestor <> term
RETURN collect(row) AS rows, collect(id(ancestor)) AS ancestors
