"""The screen of an experiment's table and charts."""
