// Members of a cluster
// The hundred that fit it best, around their leaves.
// returns: paths, for Neo4j Browser to draw
MATCH (:KgCluster {id: <<cluster>>})<-[:KG_PART_OF*0..]-(leaf)
MATCH member = (leaf)<-[membership:KG_MEMBER_OF]-()
RETURN member ORDER BY membership.score DESC LIMIT 100
