// The finished runs, oldest first. Read-only.
// returns: run (its properties)
MATCH (run:KgRun)
RETURN properties(run) AS run
ORDER BY run.sequence
