// Deletes those of the entities that have no links but derived ones and predictions.
// params:  $nodes
// returns: deleted
UNWIND $nodes AS node
MATCH (entity) WHERE id(entity) = node AND entity:KgEntity AND entity._sources = []
  AND NOT EXISTS {
    (entity)-[link]-(other)
    WHERE link._inferred IS NULL AND NOT other:KgPrediction
      AND NOT (other:KgFact AND other._inferred IS NOT NULL)
  }
FOREACH (prediction IN [(entity)--(other:KgPrediction) | other] | DETACH DELETE prediction)
DETACH DELETE entity
RETURN count(*) AS deleted
