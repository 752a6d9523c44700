// The nodes that a label's own query returns. Read-only.
// returns: nodes
CALL () {
<<label>>
}
RETURN collect(id(x)) AS nodes
