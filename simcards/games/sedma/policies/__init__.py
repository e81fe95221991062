"""The built-in Sedma policies."""
