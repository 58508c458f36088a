"""Regression with Neural Processes."""
