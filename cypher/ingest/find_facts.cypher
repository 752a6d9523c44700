// Those of these facts that exist, each as [node, key, sources]. Read-only.
// params:  $keys
// returns: facts
MATCH (fact:KgFact:<<label>>) WHERE fact._row IN $keys
RETURN collect([id(fact), fact._row, fact._sources]) AS facts
