"""What running takes: compiling, the clock, threads, child processes, the state of a solve."""
