// How many nodes and memberships a draft has.
// params:  $token
// returns: nodes, members
MATCH (draft:KgDraft {token: $token})
RETURN count(draft) AS nodes, sum(COUNT { (draft)<-[:KG_MEMBER_OF]-() }) AS members
