"""MJCF's default classes."""

from xml.etree.ElementTree import Element

ACTUATORS = ("general", "motor", "position", "velocity")


class Defaults:
    def __init__(self, root: Element) -> None:
        self._values: dict[str, dict[tuple[str, str], str]] = {}
        for default in root.findall("default"):
            self._collect(default, self._values.get("main", {}))

    @property
    def classes(self) -> list[str]:
        return list({"main": None} | dict.fromkeys(self._values))

    def _collect(self, default: Element, inherited: dict[tuple[str, str], str]) -> None:
        own = {(_family(child), key): value for child in default for key, value in child.items()}
        values = self._values[default.get("class", "main")] = inherited | own
        for child in default.findall("default"):
            self._collect(child, values)

    def get(self, element: Element, key: str, childclass: str | None = None) -> str | None:
        of_class = self._values.get(element.get("class") or childclass or "main", {})
        return element.get(key, of_class.get((_family(element), key)))


def _family(element: Element) -> str:
    return "actuator" if element.tag in ACTUATORS else element.tag
