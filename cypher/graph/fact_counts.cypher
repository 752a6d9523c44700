// How many fact nodes have each label. Read-only.
// returns: label, count
MATCH (fact:KgFact)
UNWIND labels(fact) AS label
RETURN label, count(*) AS count
