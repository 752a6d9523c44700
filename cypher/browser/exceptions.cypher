// Exceptions to a label
// Members of which their cluster's label is false.
// returns: paths, for Neo4j Browser to draw
MATCH exception = ()-[:KG_MEMBER_OF {exception: true}]->(:KgCluster {run: <<run>>})
RETURN exception LIMIT 100
