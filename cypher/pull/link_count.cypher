// How many links there are of some types. Neo4j keeps this count, so nothing is scanned. Read-only.
// returns: count
MATCH ()-[:<<types>>]->()
RETURN count(*) AS count
