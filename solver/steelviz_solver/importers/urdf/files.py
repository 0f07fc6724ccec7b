"""Finding the meshes and textures that a URDF names."""

from pathlib import Path
from xml.etree.ElementTree import Element

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.file_names import with_slashes
from steelviz_solver.importers.ros_packages import is_package_uri, package_folders, split_uri
from steelviz_solver.importers.xml_files import Numbers, XmlDocument, find_file

_SCALE = Numbers(1, 3, low=-1e6, high=1e6)


class Files:
    def __init__(self, document: XmlDocument) -> None:
        self._document = document
        self._packages: dict[str, list[Path]] = {}
        self._found: dict[str, Path] = {}

    def named_by(self, element: Element) -> Path:
        name = element.get("filename", "").strip()
        if name not in self._found:
            self._found[name] = self._find(element, with_slashes(name).removeprefix("file://"))
        return self._found[name]

    def scale_of(self, mesh: Element) -> tuple[float, ...]:
        scale = (self._document.numbers(mesh, "scale", _SCALE) if mesh.get("scale") else None) or [1.0]
        if len(scale) == 2 or not all(scale):
            place = self._document.place_of(mesh)
            raise SceneError(f"{place}: scale={shown(mesh.get('scale'))} must be 3 numbers, not 0.")
        return tuple(scale * 3)[:3]

    def _find(self, element: Element, name: str) -> Path:
        document = self._document
        if is_package_uri(name):
            package, inside = split_uri(name)
            if package not in self._packages:
                self._packages[package] = package_folders(package, document.folder)
            try:
                return find_file(document, element, inside, self._packages[package])
            except SceneError as error:
                raise SceneError(f"{error} A package is also sought in the folders of $ROS_PACKAGE_PATH.") from None
        if "://" in name:
            raise SceneError(
                f"{document.place_of(element)}: {shown(name)} is not downloaded. Save it, and give its path."
            )
        return find_file(document, element, name, [document.folder])
