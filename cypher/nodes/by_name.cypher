// The nodes that go by some names, and how good a name it is for each: 0 is the best. Read-only.
// params:  $names (a map with the names as keys)
// returns: name, rank, nodes
MATCH (n:<<carrier>>)
WITH n, <<id>> AS id
WITH n, [
  [id, '_:' + elementId(n)],
  [n._key, CASE WHEN id CONTAINS '#' THEN last(split(id, '#'))
                WHEN id CONTAINS '://' THEN last(split(id, '/'))
                WHEN id STARTS WITH 'urn:' THEN last(split(id, ':')) END],
  CASE WHEN n:KgEntity THEN n._aliases END,
  [] + <<name>>
] AS ranked
UNWIND range(0, 3) AS rank
UNWIND ranked[rank] AS name
WITH n, rank, toStringOrNull(name) AS name WHERE $names[name]
RETURN name, rank, collect(DISTINCT id(n)) AS nodes
ORDER BY rank DESC
