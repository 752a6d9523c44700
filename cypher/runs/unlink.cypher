// Takes nodes out of some draft clusters again.
// params:  $token, $nodes, $slots
// returns: unlinked
UNWIND $nodes AS node
MATCH (entity)-[link:KG_MEMBER_OF]->(cluster:KgDraft)
WHERE id(entity) = node AND cluster.token = $token AND cluster.slot IN $slots
DELETE link
RETURN count(*) AS unlinked
