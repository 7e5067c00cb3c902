"""From a cohort of visits to the numbers that a method learns from."""
