// Links draft clusters to their medoids, if those have become members.
// params:  $token, $medoids (by slot: a node, or -1)
MATCH (cluster:KgDraft {token: $token})
WHERE cluster.slot >= 0
WITH cluster, $medoids[cluster.slot] AS node
MATCH (entity)
WHERE id(entity) = node AND $token IN [(entity)-[:KG_MEMBER_OF]->(own) | own.token]
CREATE (cluster)-[:KG_MEDOID]->(entity)
