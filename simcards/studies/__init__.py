"""Studies: each turns a request into plans, and their tallies into tables and words."""
