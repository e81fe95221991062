"""What every game builds on: the contract, policies, house rules, random streams and the kernel."""
