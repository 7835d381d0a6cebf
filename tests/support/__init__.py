"""Drives Lockstock from outside. It shares no code with the services, so it can judge them."""
