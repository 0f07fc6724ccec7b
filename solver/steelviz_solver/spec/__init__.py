"""A scene as frozen data that no engine owns, with its rules and its measures."""
