// The format version, if kgcluster has written to this graph. Read-only.
// returns: format
MATCH (meta:KgMeta)
RETURN meta.format AS format
