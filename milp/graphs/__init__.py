"""A problem's graph in the forms that algorithms read."""
