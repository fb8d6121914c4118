"""Flat clusters from a tree.

An optimal tree sheds outliers first, so its highest merges part one large cluster from crumbs. The
clusters are lower down, and at different depths. They are found in three steps:

1. Take the disjoint subtrees of greatest modularity, and let the other vertices join them.
2. Merge these communities, the most densely linked first, until few enough are left.
3. Move single vertices for as long as that lowers the normalized cut.
"""
