// What a graph holds, without scanning it: its tokens, and kgcluster's own records. Read-only.
// returns: labels, types, keys, foreign_nodes (how many kgcluster did not add), names, sources,
//          derivations
RETURN COLLECT { CALL db.labels() YIELD label RETURN label } AS labels,
       COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS type RETURN type } AS types,
       COLLECT { CALL db.propertyKeys() YIELD propertyKey AS key RETURN key } AS keys,
       COUNT { (n) } - <<own_nodes>> AS foreign_nodes,
       COLLECT { MATCH (name:KgName) RETURN name {.storage, .token, .predicate, .signature} } AS names,
       COLLECT {
         MATCH (source:KgSource)
         RETURN source {.id, .name, .finished, .digest, .rules, .rule_lines, .hierarchies}
         ORDER BY source.name
       } AS sources,
       COLLECT { MATCH (derivation:KgDerivation) RETURN properties(derivation) } AS derivations
