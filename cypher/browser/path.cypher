// From an entity to the root
// The clusters that hold an entity, which is named by the value of any of its properties.
// returns: paths, for Neo4j Browser to draw
MATCH (entity)-[:KG_MEMBER_OF]->(leaf:KgCluster {run: <<run>>})
WHERE any(key IN keys(entity) WHERE toStringOrNull(entity[key]) = <<entity>>)
MATCH path = (entity)-[:KG_MEMBER_OF]->(leaf)-[:KG_PART_OF*0..]->()
RETURN path LIMIT 100
