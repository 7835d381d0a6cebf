"""Measurements whose figures depend on the machine, so they stay outside CI."""
