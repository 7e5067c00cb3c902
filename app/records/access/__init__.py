"""Who may do what, who is logged in, and who did what."""
