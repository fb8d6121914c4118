"""Tables over all subsets of a small graph, and the recurrence on them."""
