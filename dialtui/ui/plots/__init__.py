"""Plots as grids of characters."""
