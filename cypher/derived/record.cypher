// Stores, for each derived predicate, where its facts are and the stamp that says they are fresh.
// params:  $records (maps of predicate, arity, name, tokens, signatures, stamp)
// returns: nodes (in the same order)
UNWIND $records AS record
CALL (record) {
  MERGE (derivation:KgDerivation {predicate: record.predicate, arity: record.arity})
  SET derivation = record
  RETURN derivation
}
RETURN collect(id(derivation)) AS nodes
