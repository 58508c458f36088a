"""The front end for logs and scripts."""
