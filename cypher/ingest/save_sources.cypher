// Writes some source records and deletes others.
// params:  $sources, $removed
FOREACH (record IN $sources |
  MERGE (source:KgSource {id: record.id})
  SET source = record)
WITH count(*) AS saved
MATCH (gone:KgSource) WHERE gone.id IN $removed
DETACH DELETE gone
