// What interrupted or dropped runs have left behind. Read-only.
// returns: token, dropped (the name of the run that was being dropped, or null)
MATCH (draft:KgDraft)
RETURN DISTINCT draft.token AS token, draft.dropped AS dropped
