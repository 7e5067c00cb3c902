"""The nurse's page: live view, the shutter, her questions, the tray and the choice of camera."""
