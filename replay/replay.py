"""Lets Steel's scripts say `from replay import Recorder`."""

from steelviz_replay.recorder import Recorder

__all__ = ["Recorder"]
