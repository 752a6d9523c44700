// Cluster tree
// Each cluster of a run with its parent, and the most typical entity of each leaf.
// returns: paths, for Neo4j Browser to draw
MATCH tree = (cluster:KgCluster {run: <<run>>})-[:KG_PART_OF*0..1]->()
OPTIONAL MATCH example = (cluster {leaf: true})-[:KG_MEDOID]->()
RETURN tree, example
