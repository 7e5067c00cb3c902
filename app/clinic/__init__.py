"""What belongs to the whole clinic: its records, its model packs and its grades."""
