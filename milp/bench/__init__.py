"""The benchmark harness: suites in, isolated and verified runs, stored results, reports out."""
