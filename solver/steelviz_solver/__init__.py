"""Scene and settings in, run out. Private; use `steelviz`."""
