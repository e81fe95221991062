"""What every game builds on: the contract, random streams, policies and the compiler."""
