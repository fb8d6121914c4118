"""The answer of a solve, and what is read off its tree."""
