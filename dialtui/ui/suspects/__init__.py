"""The screen of the images that a run distrusts."""
