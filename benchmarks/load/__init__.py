"""What the load benchmarks and the fault tests share: phones, viewers, baselines and a generated country."""
