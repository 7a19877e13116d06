"""Score files of any size: streamed on one machine, or part by part on a cluster."""
