"""Many games at a time: from plans to tallies, on threads or a cluster, and saved runs."""
