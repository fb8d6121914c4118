"""The families of rows. Each file has its inequality and finds candidate cuts of that form.

A family's number names the checker's rule for it, and docs/certificates.md proves each.
"""

DETOUR, TREE, CYCLE, STAR = range(4)
