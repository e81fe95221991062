"""One game at a time: the table, its records, the referee and narration."""
