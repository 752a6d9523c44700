// The entities that no source mentions any more. Read-only.
// returns: nodes
MATCH (entity:KgEntity) WHERE entity._sources = []
RETURN collect(id(entity)) AS nodes
