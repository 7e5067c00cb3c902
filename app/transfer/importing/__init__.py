"""The parts of an import: what a row says, whose visit it is, and what is stored of it."""
