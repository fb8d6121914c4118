"""The LP of a large graph, whose dual packs paths and cycles into the variables.

Nothing here is cubic in the vertices: time and memory follow the variables and the active rows.
docs/large-graphs.md has the method, and docs/certificate-walks.md the proof.
"""
