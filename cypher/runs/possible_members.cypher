// Links entities to a draft cluster that is not their own, but may be.
// params:  $token, $slot, $nodes, $probabilities
MATCH (cluster:KgDraft {token: $token, slot: $slot})
UNWIND range(0, size($nodes) - 1) AS row
MATCH (entity)
WHERE id(entity) = $nodes[row] AND $token IN [(entity)-[:KG_MEMBER_OF]->(own) | own.token]
CREATE (entity)-[:KG_MAYBE_MEMBER_OF {probability: $probabilities[row]}]->(cluster)
