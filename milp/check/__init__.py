"""The certificate checker. It needs only numpy, and trusts nothing in the file."""
