"""Rows of cells, as people, spreadsheets and scripts save them."""
