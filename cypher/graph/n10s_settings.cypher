// How n10s named things when it imported RDF. Read-only.
// returns: config, prefixes (maps, or null), mappings (pairs of a graph name and an IRI)
RETURN head(COLLECT { MATCH (config:_GraphConfig) RETURN properties(config) }) AS config,
       head(COLLECT { MATCH (prefixes:_NsPrefDef) RETURN properties(prefixes) }) AS prefixes,
       COLLECT {
         MATCH (mapping:_MapDef)-[:_IN]->(namespace:_MapNs)
         RETURN [mapping._key, namespace._ns + mapping._local]
       } AS mappings
