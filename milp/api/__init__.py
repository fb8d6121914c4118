"""The Python interface: read, dispatch, then verify every answer."""
