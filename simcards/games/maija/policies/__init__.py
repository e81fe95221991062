"""The built-in Musta Maija policies."""
