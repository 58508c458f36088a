"""The screen that edits an experiment."""
