"""What a plan costs: prices, the monthly volume, a currency and a budget."""
