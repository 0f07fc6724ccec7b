"""A scene's file: its contents as JSON. `site/scenes.md` describes it."""

import itertools
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.json_text import parse_json
from steelviz_replay.reader import first_fault
from steelviz_replay.record import Items
from steelviz_replay.visual_assets import Texture, VisualMesh
from steelviz_replay.visuals import Visual
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_BODIES, MAX_WORLDS
from steelviz_solver.scene.keywords import checked_overrides
from steelviz_solver.scene.motion import add_push, add_track
from steelviz_solver.scene.visual_document import visual_keys, with_looks
from steelviz_solver.settings import Settings
from steelviz_solver.spec import data
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.deformable_data import ClothAccuracy, Deformable, LiquidAccuracy, Rod
from steelviz_solver.spec.deformable_rules import add_deformable
from steelviz_solver.spec.kinds import Name, NonNegative, Whole
from steelviz_solver.spec.pair_friction import add_pair_friction
from steelviz_solver.spec.randomness import add_randomization

FORMAT = 1
KIND = "steelviz scene"


class Document(data.Data):
    kind: Literal["steelviz scene"]
    format: Literal[1]
    worlds: Annotated[Whole, Field(ge=1, le=MAX_WORLDS)] = 1
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] = 0
    settings: dict[str, Any] = {}
    inertia_floor: NonNegative = 0.0
    materials: dict[Name, data.Material] = {}
    bodies: Annotated[Items[data.Body], Field(max_length=MAX_BODIES)] = []
    joints: Items[data.Joint] = []
    mimics: Items[data.Mimic] = []
    actuators: Items[data.Actuator] = []
    tendons: Items[data.Tendon] = []
    tethers: Items[data.Tether] = []
    never_collide: Items[tuple[data.GeomReference, data.GeomReference]] = []
    contact_pairs: Items[data.ContactPair] = []
    pair_frictions: Items[data.PairFriction] = []
    tracks: Items[data.Track] = []
    pushes: Items[data.Push] = []
    randomizations: Items[data.Randomization] = []
    notes: Items[str] = []
    omissions: Items[data.Omission] = []
    cloth_accuracy: ClothAccuracy = "default"
    liquid_accuracy: LiquidAccuracy = "default"
    rods: Items[Rod] = []
    deformables: Annotated[Items[Annotated[Deformable, Field(discriminator="kind")]], Field(max_length=MAX_BODIES)] = []
    visuals: Items[Visual] = []
    meshes: dict[str, VisualMesh] = {}
    textures: dict[str, Texture] = {}


def to_document(contents: Contents, settings: Settings) -> dict[str, Any]:
    values = {key: getattr(contents, key) for key in Document.model_fields if hasattr(contents, key)}
    lists = {
        key: list(value.values()) for key, value in values.items() if isinstance(value, dict) and key != "materials"
    }
    notes = list(contents.notes)
    visuals = visual_keys(lists["bodies"], notes)
    document = Document.model_validate(
        {"kind": KIND, "format": FORMAT, "settings": settings.to_dict(), **values, **lists, "notes": notes}
    )
    return document.model_dump(mode="json", exclude_defaults=True) | visuals


def parse_document(text: str, source: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(values := dict(pairs)) < len(pairs):  # JSON would keep the last, and drop the other in silence.
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            raise SceneError(f"{source} has the key {shown(key)} twice in one object. Keep one of them.")
        return values

    return parse_json(
        text, source, SceneError, way_out="Correct it, or save it again.", object_from_pairs=without_repeats
    )


def from_document(raw: Any, source: str) -> tuple[Contents, Settings]:
    if not isinstance(raw, dict) or raw.get("kind") != KIND:
        is_replay = isinstance(raw, dict) and "variants" in raw
        way_out = "It is a replay, which `steelviz view` plays." if is_replay else "`scene.save(path)` writes one."
        raise SceneError(f'{source} is not a scene: it lacks "kind": "{KIND}". {way_out}')
    if isinstance(version := raw.get("format"), int) and version > FORMAT:
        raise SceneError(f"{source} has 'format' {version}, and this steelviz reads up to {FORMAT}. Upgrade steelviz.")
    try:
        document = Document.model_validate(raw)
        return _contents_of(document), Settings(**document.settings)
    except ValidationError as error:
        raise SceneError(f"{source}: {first_fault(error)}. Correct that, or save the scene again.") from None
    except SteelvizError as error:
        raise SceneError(f"{source}: {error}") from None


def _contents_of(document: Document) -> Contents:
    """Everything passes the same rules as when it was first added."""
    contents = Contents(document.worlds, document.seed, document.inertia_floor, dict(document.materials))
    contents.notes, contents.omissions = list(document.notes), list(document.omissions)
    contents.require_room(len(document.bodies))
    for body in with_looks(document.bodies, document.visuals, document.meshes, document.textures):
        contents.add_body(body.but(overrides=checked_overrides(body.overrides, f"Body {shown(body.name)}")))
    for joint in document.joints:
        contents.add_joint(joint)
    for tether in document.tethers:
        contents.add_tether(tether)
    for mimic in document.mimics:
        contents.add_mimic(mimic)
    contents.add_transmissions(document.actuators, contents.actuators)
    contents.add_transmissions(document.tendons, contents.tendons)
    contents.never_collide, contents.contact_pairs = list(document.never_collide), list(document.contact_pairs)
    paired = [(pair.first, pair.second) for pair in document.contact_pairs]
    for key, pairs in {"never_collide": document.never_collide, "contact_pairs": paired}.items():
        for name, index in itertools.chain(*pairs):
            if name not in contents.bodies or index >= len(contents.bodies[name].geoms):
                raise SceneError(f"{key!r} names shape {index} of {shown(name)}, which the scene lacks.")
    for friction in document.pair_frictions:
        add_pair_friction(contents, friction)
    for track in document.tracks:
        add_track(contents, track)
    for push in document.pushes:
        add_push(contents, push)
    for each in document.randomizations:
        add_randomization(contents, each.name, each.field, each.low, each.high, each.when, each=each.each)
    contents.cloth_accuracy, contents.liquid_accuracy = document.cloth_accuracy, document.liquid_accuracy
    for rod in document.rods:
        contents.add_rod(rod)
    for deformable in document.deformables:
        add_deformable(contents, deformable)
    return contents
