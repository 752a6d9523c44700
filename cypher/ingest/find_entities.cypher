// For each of these entities that exists: its id, node, sources and their claims. Read-only.
// params:  $ids
// returns: found
UNWIND $ids AS id
MATCH (entity:KgEntity {id: id})
RETURN collect([id, id(entity), entity._sources, entity._said]) AS found
