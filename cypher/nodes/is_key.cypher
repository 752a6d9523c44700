// Whether a label has few nodes, and no two of them share a value under a key. Read-only.
// params:  $limit
// returns: is_key
MATCH (n:<<label>>)
WITH n.<<key>> AS value LIMIT $limit
RETURN count(*) < $limit AND count(value) = count(DISTINCT value) AS is_key
