"""The experiment schema, and the ways of writing an experiment down."""
