"""What the benchmarks under load share: a provider, a real `sayso serve` with its driver, and a meter."""
