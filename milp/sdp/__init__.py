"""The semidefinite bound and the eigenvalue bound. docs/semidefinite.md explains both."""
