// Removes the predictions of one target about some entities.
// params:  $target, $nodes
UNWIND $nodes AS node
MATCH (entity)-[:KG_PREDICTED]->(prediction:KgPrediction {target: $target})
WHERE id(entity) = node
DETACH DELETE prediction
