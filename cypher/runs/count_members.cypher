// How many memberships a draft has.
// params:  $token
// returns: members
MATCH (cluster:KgDraft {token: $token})
RETURN sum(COUNT { (cluster)<-[:KG_MEMBER_OF]-() }) AS members
