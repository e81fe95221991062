"""The tables of each study."""
