// Deletes the drafts, once few links are left on them.
MATCH (draft:KgDraft)
DETACH DELETE draft
