"""One short file for each value of model.name."""
