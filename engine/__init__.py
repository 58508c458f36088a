"""Everything that needs torch. It runs in worker processes only."""
