"""From photos and an intake to a result, and the words in which that result is told."""
