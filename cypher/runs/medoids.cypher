// Links draft clusters to their medoids, if those have become members.
// params:  $token, $medoids (by slot: a node, or -1)
MATCH (cluster:KgDraft {token: $token})
WHERE cluster.slot >= 0
MATCH (entity)
WHERE id(entity) = $medoids[cluster.slot]
  AND EXISTS { (entity)-[:KG_MEMBER_OF]->(:KgDraft {token: $token}) }
CREATE (cluster)-[:KG_MEDOID]->(entity)
