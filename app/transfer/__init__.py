"""Tables and photos into and out of the records."""
