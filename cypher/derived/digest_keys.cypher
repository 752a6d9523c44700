// A hash of which nodes have each property, mixed as in digest_links. Read-only.
// params:  $keys
// returns: token, count, hash
MATCH (n:<<carrier>>)
UNWIND [key IN keys(n) WHERE key IN $keys AND n[key] <> []] AS token
WITH token, (id(n) % 2147483647 * 1103515245 + 1) % 2147483647 AS h
WITH token, (h * h + 7) % 2147483629 AS h
RETURN token, count(*) AS count, sum(h * h % 2147483587) AS hash
