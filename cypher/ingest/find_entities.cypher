// For each of these entities that exists: its node, labels and properties. Read-only.
// params:  $ids
// returns: found
UNWIND $ids AS id
MATCH (entity:KgEntity {id: id})
RETURN collect([id(entity), labels(entity), properties(entity)]) AS found
