"""Runs the services under seeded faults, and judges them by what their clients were told."""
