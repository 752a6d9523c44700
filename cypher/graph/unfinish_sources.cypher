// Marks every source as unfinished, so that no command takes what is left of it for the whole.
MATCH (source:KgSource)
SET source.finished = false
