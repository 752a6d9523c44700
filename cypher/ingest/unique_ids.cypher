// Makes ids unique, and gives the index by which entities are found.
CREATE CONSTRAINT kgcluster_entity IF NOT EXISTS FOR (entity:KgEntity) REQUIRE entity.id IS UNIQUE
