"""Runs on a Ray cluster. Only processes of their own import Ray."""
