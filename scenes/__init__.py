"""What tests and benchmarks both stand on: installations, services, model servers and simulated teams."""
