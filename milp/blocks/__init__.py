"""The pair bound, and trees to match, for a graph that falls into small blocks."""
