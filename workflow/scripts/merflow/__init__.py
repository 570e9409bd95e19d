"""Music emotion recognition."""
