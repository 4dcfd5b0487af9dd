"""What `scripts/benchmark` runs. Each figure and what it is compared with are measured in the same run."""
