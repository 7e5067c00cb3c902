"""The clinic's own model packs: training them from its visits, and choosing which are in use."""
