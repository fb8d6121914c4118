"""The vocabulary that every layer shares: instance, tree, result, errors."""
