// Creates the node that carries the format version and serves as the lock.
// params:  $format
MERGE (meta:KgMeta {name: 'kgcluster'})
ON CREATE SET meta.format = $format
