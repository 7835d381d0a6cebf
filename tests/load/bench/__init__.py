"""Measures Lockstock beside other designs on the same MariaDB."""
