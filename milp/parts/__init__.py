"""Independent parts of a problem, each with a run of its own: required clusters, and components."""
