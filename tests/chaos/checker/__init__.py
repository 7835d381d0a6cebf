"""Judges records. It does no I/O, and knows only what the contract promises."""
