"""Wrong labels: which images get them, which labels they get, and from which step."""
