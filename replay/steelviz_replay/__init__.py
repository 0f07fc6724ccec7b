"""A recording: its format, reader and writer, and the `Recorder`. Private; use `steelviz`."""
