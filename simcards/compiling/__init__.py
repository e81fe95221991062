"""Plain Python to machine code: snapshots, the compiler and its cache, and structs. Nothing here knows a card."""
