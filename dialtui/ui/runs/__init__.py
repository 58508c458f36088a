"""The screen of the queue and of every stored run."""
