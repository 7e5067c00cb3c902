"""The guide that sets up a room: the camera, the colour chart and a test shot."""
