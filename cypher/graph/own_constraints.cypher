// The constraints that kgcluster created. Read-only.
// returns: name
SHOW CONSTRAINTS YIELD name WHERE name STARTS WITH 'kgcluster_'
RETURN name
