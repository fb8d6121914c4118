"""The exact search: linear relaxations, branching on splits, and subset tables."""
