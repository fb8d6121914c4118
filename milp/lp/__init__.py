"""The sparse triplet LP: its rows, their separation, and the ascent on its dual."""
