// Every source record, finished or not. Read-only.
// returns: source
MATCH (source:KgSource)
RETURN properties(source) AS source ORDER BY source.id
