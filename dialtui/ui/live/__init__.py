"""The screen that watches an experiment."""
