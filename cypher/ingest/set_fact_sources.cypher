// Applies each [fact node, sources].
// params:  $rows
UNWIND $rows AS row
MATCH (fact) WHERE id(fact) = row[0] AND fact:KgFact
SET fact._sources = row[1]
