"""The guided colour calibration."""
