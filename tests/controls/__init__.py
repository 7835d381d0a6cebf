"""Negative controls: a test that cannot fail proves nothing."""
