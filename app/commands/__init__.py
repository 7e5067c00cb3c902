"""One module for each command: `add_arguments(parser, say)`, and `run(arguments, say)` for the exit code."""
