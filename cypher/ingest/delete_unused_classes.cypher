// Deletes the class nodes to which nothing is linked.
MATCH (class:KgClass) WHERE NOT EXISTS { (class)--() }
DELETE class
