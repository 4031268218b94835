"""What tests and benchmarks of answers' rendering share."""
