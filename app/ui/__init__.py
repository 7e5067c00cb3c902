"""The window. Widgets show state and forward intent; rules live outside this package."""

from app.ui.overrides import guard_overrides

guard_overrides()  # here, because it must come before the first widget class
