"""What an inspection finds, in the words of a TCM report."""
