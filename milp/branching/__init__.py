"""The exact search: branching on root splits, its memo, and its proof."""
