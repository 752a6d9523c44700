// Turns drafts into a run, all at once. An empty group of unknown entities is left out.
// params:  $token, $run (properties), $groups (by slot: properties, parent, label, twin)
MATCH (draft:KgDraft {token: $token})
WITH draft ORDER BY draft.slot
WITH collect(draft) AS drafts
WITH head(drafts) AS run, drafts
SET run = $run, run:KgRun
REMOVE run:KgDraft
WITH run, drafts
UNWIND range(0, size($groups) - 1) AS slot
WITH run, drafts[slot + 1] AS cluster, $groups[slot] AS given,
     drafts[$groups[slot].parent + 1] AS parent
SET cluster = given.properties, cluster:KgCluster
REMOVE cluster:KgDraft
FOREACH (_ IN CASE WHEN parent = run THEN [1] END | CREATE (run)-[:KG_HAS_CLUSTER]->(cluster))
FOREACH (_ IN CASE WHEN parent <> run THEN [1] END | CREATE (cluster)-[:KG_PART_OF]->(parent))
FOREACH (label IN given.label |
  CREATE (cluster)-[:KG_LABELLED]->(concept:KgConcept) SET concept = label)
FOREACH (label IN given.twin |
  CREATE (cluster)-[:KG_TOLD_FROM_TWIN_BY]->(concept:KgConcept) SET concept = label)
WITH cluster
WHERE cluster.nothing_known AND cluster.size = 0
DETACH DELETE cluster
