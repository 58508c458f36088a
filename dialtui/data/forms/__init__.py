"""The forms in which datasets lie on disk. One file a form."""
