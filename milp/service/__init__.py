"""The HTTP service: a queue of jobs, worker processes that call the Python interface, a page."""
