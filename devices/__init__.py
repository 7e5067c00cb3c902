"""Getting a true-colour photo: cameras, profiles, decoding and chart calibration."""
