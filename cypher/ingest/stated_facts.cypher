// Some of the fact nodes, with these labels, that one of the sources states. Read-only.
// params:  $tokens, $sources
// returns: ids
MATCH (fact:KgFact)
WHERE any(source IN fact._sources WHERE source IN $sources)
  AND any(label IN labels(fact) WHERE label IN $tokens)
WITH fact LIMIT 1000000
RETURN collect(id(fact)) AS ids
