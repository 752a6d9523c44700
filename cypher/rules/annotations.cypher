// The types of the links that attach things outside a hierarchy to terms inside it. Read-only.
// rule:    annotates(R) :- R(X, T), term(T), not term(X).   term(T) :- up(T, _); up(_, T).
// returns: types
MATCH (term)-[:<<up>>]-()
WITH DISTINCT term
MATCH (term)<-[link]-(x) WHERE NOT link:<<up>> AND NOT EXISTS { (x)-[:<<up>>]-() }
RETURN collect(DISTINCT type(link)) AS types
