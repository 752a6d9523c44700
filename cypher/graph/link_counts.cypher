// How many links there are of each type and set of property keys. Read-only.
// returns: type, keys, count
MATCH ()-[link]->()
RETURN type(link) AS type, keys(link) AS keys, count(*) AS count
