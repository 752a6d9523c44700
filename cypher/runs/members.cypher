// Links entities to a draft cluster. An entity that has been deleted is skipped, even if another
// node has taken its place.
// params:  $token, $slot, $nodes, $ids, $scores, $exceptions, $misfits (lists of one length)
// returns: linked
MATCH (cluster:KgDraft {token: $token, slot: $slot})
UNWIND range(0, size($nodes) - 1) AS row
MATCH (entity)
WHERE id(entity) = $nodes[row] AND <<entity_id>> = $ids[row]
CREATE (entity)-[:KG_MEMBER_OF {
  score: $scores[row], exception: $exceptions[row], fits_nowhere: $misfits[row]
}]->(cluster)
RETURN count(*) AS linked
