"""The run on Galera and three brokers: its own deployment and faults, and the same judge."""
