// The nodes that axioms may be stated about: by label, by link, or by a type link. Read-only.
// params:  $kinds (the nodes of owl:Class and its kin, where types are links)
// returns: nodes
CALL () {
  MATCH (n:<<labels>>) RETURN n
  UNION
  MATCH (n)-[:<<types>>]->() RETURN n
  UNION
  MATCH (n)-[:<<typing>>]->(kind) WHERE id(kind) IN $kinds RETURN n
}
RETURN collect(id(n)) AS nodes
