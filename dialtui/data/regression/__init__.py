"""Regression tasks: generated functions, the user's own series, and noise on either."""
