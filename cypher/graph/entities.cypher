// Every node that is data. Read-only.
// returns: nodes
MATCH (n:<<carrier>>)
RETURN collect(id(n)) AS nodes
