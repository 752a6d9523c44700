// A hash of the links of each type, whatever their order. Read-only. Squaring modulo three primes
// makes edits cancel only by a chance of one in a billion; plain sums of ids would miss a swap.
// returns: token, count, hash
MATCH (a)-[link:<<tokens>>]->(b)
WITH type(link) AS token, (id(a) % 2147483647 * 1103515245 + id(b) * 48271 + 1) % 2147483647 AS h
WITH token, (h * h + 7) % 2147483629 AS h
RETURN token, count(*) AS count, sum(h * h % 2147483587) AS hash
