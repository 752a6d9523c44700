// What each of our labels, types and keys stands for. Read-only.
// returns: meaning, token, sources
MATCH (name:KgName)
RETURN [name.storage, name.predicate, name.signature, name.kind] AS meaning,
       name.token AS token, name._sources AS sources
