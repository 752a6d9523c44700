// The next ids, in order, of the entities that one of the sources mentions. Read-only.
// params:  $sources, $after
// returns: ids
MATCH (entity:KgEntity)
WHERE entity.id > $after AND any(source IN entity._sources WHERE source IN $sources)
WITH entity.id AS id ORDER BY id LIMIT 50000
RETURN collect(id) AS ids
