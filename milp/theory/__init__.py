"""Høgemo, Paul and Telle, "Hierarchical Clusterings of Unweighted Graphs", and beyond it."""
