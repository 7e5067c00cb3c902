"""How well a model did on patients that it was not fitted on."""
