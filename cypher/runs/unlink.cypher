// Takes nodes out of some draft clusters again.
// params:  $token, $nodes, $slots
// returns: unlinked
UNWIND $nodes AS node
MATCH (entity)
WHERE id(entity) = node
UNWIND [(entity)-[link:KG_MEMBER_OF]->(own) WHERE own.token = $token AND own.slot IN $slots | link] AS link
DELETE link
RETURN count(*) AS unlinked
