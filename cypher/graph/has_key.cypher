// One row if some entity has a property, else none. Read-only.
// params:  $key
// returns: found
MATCH (n:<<carrier>>) WHERE n[$key] IS NOT NULL
RETURN true AS found LIMIT 1
