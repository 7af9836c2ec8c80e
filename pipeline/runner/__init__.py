"""Plan shards, run them on Ray, checkpoint, merge and commit. Knows no poker."""
