"""What belongs to one camera station: its instrument, its calibrations, its tray and its self-check."""
