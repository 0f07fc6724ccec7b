"""All of `Scene` but running it. Its methods for solids, joints, motion and editing are in files of their own."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, Unpack

from numpy.typing import ArrayLike
from pydantic import Field

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike, expanded, read_text, write_atomically
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_FILE_MEGABYTES, MAX_WORLDS
from steelviz_solver.core.names import listed
from steelviz_solver.scene.deformables import DeformableMethods
from steelviz_solver.scene.document import from_document, parse_document, to_document
from steelviz_solver.scene.editing import EditMethods
from steelviz_solver.scene.fixtures import FixtureMethods
from steelviz_solver.scene.joints import JointMethods
from steelviz_solver.scene.keywords import Keywords
from steelviz_solver.scene.library import CARDS
from steelviz_solver.scene.motion import MotionMethods
from steelviz_solver.scene.objects import place_object, place_scan
from steelviz_solver.scene.robots import place_robot, place_whole_file
from steelviz_solver.scene.scans import find_scan, scan_names
from steelviz_solver.scene.solids import SolidMethods
from steelviz_solver.scene.summary import summary_of
from steelviz_solver.scene.sysid import FitResult
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import PairFriction, RandomField
from steelviz_solver.spec.deformable_data import ClothAccuracy, LiquidAccuracy
from steelviz_solver.spec.pair_friction import add_pair_friction
from steelviz_solver.spec.randomness import add_randomization

_WORLDS = kinds.Kind(Annotated[kinds.Whole, Field(ge=1, le=MAX_WORLDS)], f"a whole number from 1 to {MAX_WORLDS:,}")


class _Default(str):
    """A default that can be told from the same word when a caller gives it."""


_UNCHOSEN: Any = _Default("center")


class EditableScene(SolidMethods, FixtureMethods, DeformableMethods, JointMethods, MotionMethods, EditMethods):
    def __init__(
        self,
        settings: Settings | Mapping[str, Any] | None = None,
        *,
        worlds: int = 1,
        seed: int = 0,
        roots: PathLike | Iterable[PathLike] = (),
        cloth_accuracy: ClothAccuracy = "default",
        liquid_accuracy: LiquidAccuracy = "default",
    ) -> None:
        self.settings = settings if isinstance(settings, Settings) else Settings.layered(settings or {})
        self._contents = Contents(_WORLDS.check(worlds, "Scene", "worlds"), kinds.COUNT.check(seed, "Scene", "seed"))
        self._contents.cloth_accuracy = kinds.one_of(ClothAccuracy).check(cloth_accuracy, "Scene", "cloth_accuracy")
        self._contents.liquid_accuracy = kinds.one_of(LiquidAccuracy).check(liquid_accuracy, "Scene", "liquid_accuracy")
        self._roots = [expanded(root) for root in ([roots] if isinstance(roots, str | os.PathLike) else roots)]
        for root in self._roots:
            if not root.is_dir():
                raise SceneError(f"Scene: roots must be folders, and {root} is not one. Check the path.")

    def add_object(
        self,
        name: str,
        card: PathLike,
        *,
        anchor: Literal["center", "base", "origin"] = _UNCHOSEN,
        collision: Literal["convex", "decompose", "mesh"] | None = None,
        **keywords: Unpack[Keywords],
    ) -> str:
        """Place a saved scene, less its ground, or a scanned object, and return its name.

        `card` is "bin", "cup", "peg" or "table", the name of a .json scene or of an object's folder in `roots`, or
        a path. Such a folder has an OBJ, MJCF or URDF file, as those of YCB and Google Scanned Objects do, and
        `collision` is as in `add_robot`. A card without joints becomes one rigid body; one with joints keeps its
        parts, as `name/part`.

        `pos` is where the `anchor` goes: the middle of the box around the object, the middle of that box's
        underside, or the card's origin. Unless you give one, a scanned object stands on its base.
        """
        subject, found = kinds.subject_of("Object", name), self._card(card)
        if isinstance(found, Path):
            return place_scan(
                self._contents, name, found, "base" if anchor is _UNCHOSEN else anchor, collision, keywords
            )
        if collision is not None:
            raise SceneError(f"{subject}: collision is for scanned objects, and a card has its own. Leave it out.")
        place_object(self._contents, name, found._contents, anchor, keywords)
        if found._contents.tethers:
            self._ask_for_joint_limits()
        return name

    def add_robot(
        self,
        name: str,
        source: PathLike,
        *,
        floating: bool | None = None,
        keyframe: int | str | None = 0,
        joint_positions: Mapping[str, float] | None = None,
        kp: float | None = None,
        kd: float | None = None,
        self_collisions: bool = True,
        collision: Literal["convex", "decompose", "mesh"] | None = None,
        sysid: FitResult | PathLike | None = None,
        **keywords: Unpack[Keywords],
    ) -> str:
        """Import an MJCF, URDF or USD file, or MJCF text, less its ground. Its parts are named `name/part`.

        `pos` and the orientation place the file's origin. The file's time step and gravity become the scene's,
        unless the scene has set its own. What the run will not honour is listed in `summary()` and `run.notes`.

        Args:
            floating: Frees or fixes the base. By default the file decides; a URDF floats if its base has legs.
            keyframe: An MJCF keyframe's number or name, or None for none.
            joint_positions: Start positions by joint name, which drives then hold.
            kp, kd: Drive gains for every hinge and slider, in place of the file's.
            collision: Whether each mesh collides as its convex hull, as several hulls, or as triangles. By default
                it is a hull, except in the static scenery of a USD file.
            sysid: What `fit` returned, or the file that it saved. Its values replace the file's, and `kp` and `kd`.
        """
        options = {"floating": floating, "keyframe": keyframe, "joint_positions": joint_positions}
        options |= {"self_collisions": self_collisions, "collision": collision}
        return place_robot(self, name, source, options, (kp, kd), keywords, sysid)

    def set_friction(self, a: str, b: str, mu: float) -> None:
        """Set the friction between two objects.

        Steel takes the mean of two shapes' values, so steelviz finds values that give each pair its own. Pairs
        that conflict are refused. If other pairs cannot all keep their friction, the run's notes name them.
        """
        subject = f"Friction between {shown(a)} and {shown(b)}"
        first, second = (kinds.NAME.check(name, subject, "each name") for name in (a, b))
        add_pair_friction(
            self._contents, PairFriction(first=first, second=second, mu=kinds.NON_NEGATIVE.check(mu, subject, "mu"))
        )

    def set_inertia_floor(self, on: bool = True, *, least: float = 1e-5) -> None:
        """Give light, slender bodies a least rotational inertia [kg·m²]. The run's notes name those changed.

        A body is slender if its smallest principal moment is under a tenth of its largest. No moment is raised
        above that largest one.
        """
        floor = kinds.POSITIVE.check(least, "The inertia floor", "least")
        self._contents.inertia_floor = floor if kinds.SWITCH.check(on, "The inertia floor", "on") else 0.0

    def randomize(
        self,
        name: str | None,
        field: RandomField,
        lo: ArrayLike,
        hi: ArrayLike,
        when: Literal["build", "reset"] = "build",
        *,
        each: bool | None = None,
    ) -> None:
        """Draw a value for each world, evenly between `lo` and `hi`: once, or again at each `reset`.

        `name` is a body, a shape, a joint, a robot or a glob. All that it matches share one draw, unless `each`.
        The values drawn are in `run.randomized`.

        - Added to the scene's own: "position" (a vector), "x", "y", "z", "center_of_mass" (a vector in the body's
          frame) and "joint_position", which is by default drawn for each joint.
        - Factors: "mass_scale", "inertia_scale", "kp_scale" and "kd_scale".
        - In place of the scene's own: "mass", "density", "friction", "restitution", "kp", "kd", "armature",
          "damping", "joint_friction", "effort_limit" and "velocity_limit".
        - "gravity", with None for a name, is a vector or a strength.
        """
        add_randomization(self._contents, name, field, lo, hi, when, each=each)

    @property
    def names(self) -> tuple[str, ...]:
        """The bodies, static ones too, and then the cloths, soft bodies and liquids."""
        return (*self._contents.bodies, *self._contents.deformables)

    @property
    def joint_names(self) -> tuple[str, ...]:
        return tuple(self._contents.joints)

    def summary(self) -> str:
        """What the scene holds, and what its imports lost, as text."""
        return summary_of(self._contents, self.settings)

    def to_dict(self) -> dict[str, Any]:
        """The whole scene as plain JSON values, with its meshes and robots inside."""
        return to_document(self._contents, self.settings)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls._from_document(dict(values) if isinstance(values, Mapping) else values, "The dict")

    def to_json(self) -> str:
        """A line for each key, and for each item of a list, so that the file can be read and compared."""

        def spelt(value: Any) -> str:
            if not isinstance(value, list):
                return json.dumps(value)
            return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"

        return "{\n" + ",\n".join(f'  "{key}": {spelt(value)}' for key, value in self.to_dict().items()) + "\n}\n"

    def save(self, path: PathLike) -> Path:
        """Write the scene as JSON, and return its path."""
        if Path(path).suffix.lower() != ".json":
            raise SceneError(f"A scene is saved as JSON, so {path} must end in .json.")
        return write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved scene, the scene of an incident, or an MJCF, URDF or USD file as a whole scene."""
        if Path(path).suffix.lower() != ".json":
            scene = cls()
            place_whole_file(scene, path)
            return scene
        text = read_text(path, max_megabytes=MAX_FILE_MEGABYTES)
        return cls._from_document(parse_document(text, str(path)), str(path))

    @classmethod
    def from_model(cls, model: Any, state: Any = None, *, world: int | None = None) -> Self:
        """One world of a finalized `newton.Model`, with the bodies and shapes that all its worlds share.

        It starts from `state`, a `newton.State`, or else from the model's own. The default `world` is the first.
        What a scene cannot hold is listed in `summary()` and `run.notes`.
        """
        from steelviz_solver.importers.newton_model import import_model  # It loads Newton.

        scene = cls()
        scene._contents, values = import_model(model, state, world)
        scene.settings = Settings(**values)
        return scene

    @classmethod
    def _from_document(cls, raw: Any, source: str) -> Self:
        if isinstance(raw, dict) and isinstance(incident := raw.get("incident"), dict):
            if "scene" not in incident:
                raise SceneError(f"{source} is an incident that plays, but holds no scene. Its notes say why.")
            raw = incident["scene"]
        scene = cls()
        scene._contents, scene.settings = from_document(raw, source)
        return scene

    def _card(self, card: PathLike) -> "EditableScene | Path":
        """A scene, or the folder of a scanned object."""
        text = os.fspath(card) if isinstance(card, os.PathLike) else str(card)
        file = text if text.lower().endswith(".json") else f"{text}.json"
        for path in [*(root / file for root in self._roots), *([Path(text)] if file == text else [])]:
            if path.is_file():
                return EditableScene.load(path)
        if text.lower() in CARDS:
            CARDS[text.lower()](scene := EditableScene())
            return scene
        if folder := find_scan(text, self._roots):
            return folder
        names = [
            *(path.stem for root in self._roots for path in sorted(root.glob("*.json"))),
            *CARDS,
            *scan_names(self._roots),
        ]
        raise SceneError(f"There is no card {shown(text)}.{did_you_mean(text, names)} The cards are {listed(names)}.")

    def __repr__(self) -> str:
        return f"<Scene of {listed(self.names) or 'nothing'}>"
