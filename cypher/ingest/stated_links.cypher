// Some of the links, of these types, that one of the sources states. Read-only.
// params:  $tokens, $sources
// returns: ids
MATCH ()-[link]->()
WHERE type(link) IN $tokens AND any(source IN link._sources WHERE source IN $sources)
WITH link LIMIT 1000000
RETURN collect(id(link)) AS ids
