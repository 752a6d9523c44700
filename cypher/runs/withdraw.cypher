// Turns a run back into drafts, all at once.
// params:  $name, $token
MATCH (node:KgRun|KgCluster|KgConcept {run: $name})
SET node = {token: $token, dropped: $name}, node:KgDraft
REMOVE node:KgRun:KgCluster:KgConcept
