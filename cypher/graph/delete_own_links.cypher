// Deletes the links that kgcluster added, in bounded transactions. A link of the user's that only
// has a similar type is kept.
// params:  $labels (those of our own nodes), $keys (those that mark our own links)
MATCH (a)-[link:<<types>>]->(b)
WHERE any(key IN $keys WHERE link[key] IS NOT NULL)
   OR any(label IN labels(a) + labels(b) WHERE label IN $labels)
CALL (link) { DELETE link } IN TRANSACTIONS OF 50000 ROWS
