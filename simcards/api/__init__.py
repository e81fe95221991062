"""The public functions: run a study, save it, draw it."""
