// Takes the sources off these fact nodes, and deletes a fact that has no other.
// params:  $ids, $sources
UNWIND $ids AS id
MATCH (fact) WHERE id(fact) = id AND fact:KgFact
WITH fact, [source IN fact._sources WHERE NOT source IN $sources] AS others
FOREACH (_ IN CASE WHEN others <> [] THEN [1] END | SET fact._sources = others)
WITH fact WHERE others = []
DETACH DELETE fact
