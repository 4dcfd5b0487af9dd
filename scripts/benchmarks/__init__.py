"""What `scripts/benchmark` runs. Each figure is taken beside its peer or floor, in one run."""
