// Starts a run: a node for the run itself (slot -1) and one for each group, which no reader sees.
// params:  $token, $groups (how many)
UNWIND range(-1, $groups - 1) AS slot
CREATE (:KgDraft {token: $token, slot: slot})
