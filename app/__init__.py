"""The visit: workflow, records, report, command line and window."""

__version__ = "0.2.0"
