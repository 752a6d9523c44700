// Adds a node for each prediction, linked from its entity and, if it has one, to its other end.
// A node that has been deleted is skipped, even if another has taken its place.
// params:  $target, $method, $rows
UNWIND $rows AS row
MATCH (entity)
WHERE id(entity) = row.node AND <<entity_id>> = row.entity
OPTIONAL MATCH (other)
WHERE id(other) = row.other_node AND <<other_id>> = row.other
WITH row, entity, other
WHERE row.other IS NULL OR other IS NOT NULL
CREATE (entity)-[:KG_PREDICTED]->(prediction:KgPrediction {
  name: row.name, target: $target, method: $method,
  probability: row.probability, value: row.value, expected: row.expected
})
WITH prediction, other
WHERE other IS NOT NULL
CREATE (prediction)-[:KG_PREDICTS]->(other)
