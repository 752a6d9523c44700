// Keeps two first commands from each making a lock node of their own.
CREATE CONSTRAINT kgcluster_meta IF NOT EXISTS FOR (meta:KgMeta) REQUIRE meta.name IS UNIQUE
