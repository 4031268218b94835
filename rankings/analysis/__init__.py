"""The slower job, and the parts that it runs. Each part takes `Evidence` and returns `Findings`."""
