"""One module for each command: `add_arguments(parser, say)`, and `run(arguments, say)` for the exit code."""

UNEXPECTED_ERROR = 1
BAD_INPUT = 2
REFUSED_PHOTO = 3
