"""From plans to tallies: chunks of games on threads or a cluster, saved runs, and game records."""
