// The indexes that kgcluster created. Read-only.
// returns: name
SHOW INDEXES YIELD name WHERE name STARTS WITH 'kgcluster_'
RETURN name
