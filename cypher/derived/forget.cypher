// Removes the records of predicates that no rule derives any more.
// params:  $predicates (pairs of name and arity)
MATCH (derivation:KgDerivation) WHERE [derivation.predicate, derivation.arity] IN $predicates
DETACH DELETE derivation
