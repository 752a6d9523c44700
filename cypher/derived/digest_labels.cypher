// A hash of which nodes have each label, mixed as in digest_links. Read-only.
// returns: token, count, hash
MATCH (n:<<carrier>>)
WITH labels(n) AS labels, (id(n) % 2147483647 * 1103515245 + 1) % 2147483647 AS h
WITH labels, (h * h + 7) % 2147483629 AS h
WITH labels, count(*) AS count, sum(h * h % 2147483587) AS hash
UNWIND labels AS token
RETURN token, sum(count) AS count, sum(hash) AS hash
