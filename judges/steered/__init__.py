"""The models of `palate steer serve` in a study: finding them, adding them, and their table of win rates."""
