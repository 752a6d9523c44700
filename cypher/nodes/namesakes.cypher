// How many nodes of a label have one of some values under a key. Read-only.
// params:  $values
// returns: count
MATCH (n:<<label>>) WHERE n.<<key>> IN $values
RETURN count(*) AS count
