"""What the load benchmarks and the fault tests share: simulated phones and viewers, baselines and a full country."""
