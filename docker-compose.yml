# Neo4j in a container, for those who prefer it to the server that kgcluster starts by itself:
#
#   export NEO4J_PASSWORD=...   # eight characters or more
#   docker compose up --wait
#   export NEO4J_URI=bolt://127.0.0.1:7687

services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Choose a password and set NEO4J_PASSWORD}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_db_tx__log_rotation_retention__policy: "keep_none"
      NEO4J_db_tx__log_preallocate: "false"
    volumes:
      - graph:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--output-document=-", "http://127.0.0.1:7474"]
      interval: 5s
      retries: 30

volumes:
  graph:
