// How many values each property has, over all entities. Read-only.
// params:  $reserved (keys that hold no predicate on a loaded node)
// returns: key, count
MATCH (n:<<carrier>>)
UNWIND [key IN keys(n) WHERE NOT (key IN $reserved AND n:KgEntity)] AS key
RETURN key, sum(size([] + n[key])) AS count
