// Links the draft clusters that interact.
// params:  $token, $blocks (source and target slots, properties)
MATCH (draft:KgDraft {token: $token})
WHERE draft.slot >= 0
WITH draft ORDER BY draft.slot
WITH collect(draft) AS clusters
UNWIND $blocks AS block
WITH block, clusters[block.source] AS source, clusters[block.target] AS target
CREATE (source)-[link:KG_INTERACTS]->(target)
SET link = block.properties
