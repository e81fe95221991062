"""From a policy's name to something that plays."""
