// Which clusters interact
// The pairs of leaves whose members are most often linked, by stored or derived relationships.
// returns: source, relation, target, links (how many)
MATCH (source:KgCluster {run: <<run>>})<-[:KG_MEMBER_OF]-()-[link]->(other)
WHERE NOT other:KgCluster
MATCH (other)-[:KG_MEMBER_OF]->(target:KgCluster {run: <<run>>})
WITH source, type(link) AS relation, target, count(*) AS links
RETURN source.name AS source, relation, target.name AS target, links
ORDER BY links DESC, source, relation, target LIMIT 50
