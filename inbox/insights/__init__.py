"""/insights and /metrics: how the pipeline and its queues are doing, and never who is doing best."""
