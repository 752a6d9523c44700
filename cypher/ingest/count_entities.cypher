// How many entities kgcluster has loaded. Read-only.
// returns: count
MATCH (entity:KgEntity)
RETURN count(entity) AS count
