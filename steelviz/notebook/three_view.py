"""A replay as a pythreejs scene, for users who want to add objects of their own from Python."""

import math
from collections import defaultdict
from typing import Any

import ipywidgets
import numpy as np
import pythreejs as three
from PIL import Image

from steelviz.pictures.camera import Camera
from steelviz.pictures.framing import action_of
from steelviz.pictures.layout import views_of
from steelviz.pictures.palette import LIGHT, TOWARDS_SUN
from steelviz.pictures.pieces import Piece
from steelviz.pictures.scenery import Cast, duration_of
from steelviz_replay.format import Replay
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, rotate, transform

_WIDTH, _HEIGHT = 760, 400
_ROOM_BETWEEN_VIEWS = 1.3


class ThreeView(ipywidgets.VBox):  # type: ignore[misc]
    """Attributes:
    scene, camera, renderer: The pythreejs objects. The variants stand side by side along x.
    bodies: Each body's `Object3D` by its name, or by "label/name" where there are several variants.
    frame: The slider. Its value is the frame on show.
    """

    def __init__(self, replay: Replay) -> None:
        views = views_of(replay)
        action = action_of([cast for view in views for cast in view])
        self.bodies: dict[str, Any] = {}
        self.frame = ipywidgets.IntSlider(
            max=round(duration_of(replay) * replay.fps), description="frame", layout={"flex": "1"}
        )
        self._replay, self._tracks = replay, list[Any]()
        self._shared: dict[object, Any] = {}
        shifts = [np.array([place * _ROOM_BETWEEN_VIEWS * np.ptp(action[:, 0]), 0, 0]) for place in range(len(views))]
        groups = [
            three.Group(children=self._objects(cast), position=as_tuple(shift))
            for view, shift in zip(views, shifts, strict=True)
            for cast in view
        ]
        framed = Camera.framing(np.vstack([action, *(action + shift for shift in shifts[-1:])]), _WIDTH, _HEIGHT)
        grounds = [_grid(pose, framed) for view in views[:1] for pose in view[0].grounds]
        self.scene = three.Scene(children=[*groups, *grounds, *_lights()], background=LIGHT["sky"])
        self.camera = _camera(framed)
        orbit = three.OrbitControls(controlling=self.camera, target=as_tuple(framed.target))
        self.renderer = three.Renderer(
            self.scene, self.camera, controls=[orbit], width=_WIDTH, height=_HEIGHT, antialias=True
        )
        orbit.exec_three_obj_method("update")  # Or the camera would face the origin until the first drag.
        super().__init__([self.renderer, ipywidgets.HBox(self._transport(), layout={"max_width": f"{_WIDTH}px"})])

    def _objects(self, cast: Cast) -> list[Any]:
        variant, objects = cast.variant, []
        members: dict[tuple[int, int], list[Piece]] = defaultdict(list)
        for piece in cast.pieces:
            for place in zip(piece.bodies, piece.worlds, strict=True):
                members[place].append(piece)
        for (body, world), pieces in members.items():
            meshes = self._meshes(pieces)
            item = meshes[0] if len(meshes) == 1 else three.Group(children=meshes)
            path = np.nan_to_num(variant.poses[:, body] if body >= 0 else np.array([IDENTITY_POSE], np.float32))
            path[:, :3] += cast.offsets(world)
            item.position, item.quaternion = as_tuple(path[0, :3]), as_tuple(path[0, 3:])
            objects.append(item)
            if body >= 0:
                self._animate(item, path, variant.fps)
                name = variant.body_names[body] if variant.body_names else f"body {body}"
                name = f"{variant.label}/{name}" if len(self._replay.variants) > 1 else name
                self.bodies[f"{name}/{world or body}" if name in self.bodies else name] = item
        return [*objects, self._particles(cast)] if variant.particles and variant.frames else objects

    def _meshes(self, pieces: list[Piece]) -> list[Any]:
        """One for each material, since every object is a widget and costs time."""
        by_material = defaultdict(list)
        for piece in pieces:
            by_material[self._material(piece.color, piece.opacity, piece.texture)].append(piece)
        return [three.Mesh(self._geometry(members), material) for material, members in by_material.items()]

    def _geometry(self, pieces: list[Piece]) -> Any:
        key = tuple((each.mesh, tuple(each.scale), each.stretch, tuple(each.pose)) for each in pieces)
        if key not in self._shared:
            parts = {
                "position": [each.placed(each.mesh.points)[each.mesh.faces] for each in pieces],
                "normal": [_normals(each) for each in pieces],
                **({} if pieces[0].texture is None else {"uv": [each.mesh.uv for each in pieces]}),
            }
            arrays = {
                name: np.concatenate(each, dtype=np.float32).reshape(-1, each[0].shape[-1])
                for name, each in parts.items()
            }
            attributes = {name: three.BufferAttribute(each, normalized=False) for name, each in arrays.items()}
            self._shared[key] = three.BufferGeometry(attributes=attributes)
        return self._shared[key]

    def _material(self, color: str, opacity: float, texture: Array | None = None, *, is_flat: bool = False) -> Any:
        if (key := (color, opacity, id(texture), is_flat)) not in self._shared:
            self._shared[key] = three.MeshPhongMaterial(
                color=color,
                map=None if texture is None else _texture(texture),
                opacity=opacity,
                transparent=opacity < 1,
                flatShading=is_flat,
                side="DoubleSide",
            )
        return self._shared[key]

    def _animate(self, item: Any, path: Array, fps: float) -> None:
        item.name = f"body_{len(self._tracks)}"  # A track finds its object by a name without punctuation.
        times = (np.arange(len(path)) * self._replay.fps / fps).astype(np.float32)
        self._tracks += [
            three.VectorKeyframeTrack(f"{item.name}.position", times, path[:, :3].ravel()),
            three.QuaternionKeyframeTrack(f"{item.name}.quaternion", times, path[:, 3:].ravel()),
        ]

    def _particles(self, cast: Cast) -> Any:
        """Tracks cannot move vertices, so the kernel sends each frame."""
        cloud: Any = cast.variant.particles
        frames = np.nan_to_num(cloud.frames[:, cloud.tris] if cloud.tris else cloud.frames)
        points = three.BufferAttribute(frames[0])
        rate = cast.variant.fps / self._replay.fps
        self.frame.observe(
            lambda change: setattr(points, "array", frames[min(round(change.new * rate), len(frames) - 1)]), "value"
        )
        geometry = three.BufferGeometry(attributes={"position": points})
        if cloud.tris:
            material = self._material(cast.color, cast.opacity, is_flat=True)
            return three.Mesh(geometry, material, frustumCulled=False)
        material = three.PointsMaterial(color=cast.color, size=4, sizeAttenuation=False)
        return three.Points(geometry, material, frustumCulled=False)

    def _transport(self) -> list[Any]:
        interval = 1000 / (self._replay.fps * self._replay.opening.speed)
        play = ipywidgets.Play(max=self.frame.max, interval=round(interval), repeat=True)
        self._links = [ipywidgets.jslink((self.frame, "value"), (play, "value"))]
        if self._tracks:
            # The clip's time is the frame. It repaints on a change of time only while it plays, so it plays at rest.
            clip = three.AnimationClip(tracks=self._tracks, duration=self.frame.max + 1)
            self._action = three.AnimationAction(three.AnimationMixer(self.scene, timeScale=0), clip, self.scene)
            self._links.append(ipywidgets.jsdlink((self.frame, "value"), (self._action, "time")))
            self._action.play()
            self.renderer._view_count = 0  # The browser then reports each new view.
            self.renderer.observe(self._play_again, "_view_count")
        return [play, self.frame]

    def _play_again(self, _: object) -> None:
        """The clip asks for a picture after each picture, but a view hears that only after it has drawn its first."""
        self._action.pause()
        self._action.play()


def _normals(piece: Piece) -> Array:
    x, y, z = piece.scale
    normals = rotate(piece.pose[3:], piece.mesh.normals * (y * z, x * z, x * y))
    return np.asarray(normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-300))


def _texture(pixels: Array) -> Any:
    """The three.js in pythreejs repeats only a texture whose sides are powers of two."""
    width, height = (2 ** round(math.log2(side)) for side in pixels.shape[1::-1])
    rows = np.array(Image.fromarray(pixels[::-1]).resize((width, height)).convert("RGBA"))
    repeated = {"wrapS": "RepeatWrapping", "wrapT": "RepeatWrapping"}
    return three.DataTexture(rows, magFilter="LinearFilter", minFilter="LinearFilter", **repeated)


def _camera(framed: Camera) -> Any:
    return three.PerspectiveCamera(
        position=as_tuple(framed.eye),
        up=(0, 0, 1),
        fov=math.degrees(2 * math.atan(framed.height / 2 / framed.focal)),
        aspect=framed.width / framed.height,
        near=framed.distance / 100,
        far=framed.distance * 100,
    )


def _lights() -> list[Any]:
    return [three.AmbientLight(intensity=0.6), three.DirectionalLight(position=as_tuple(TOWARDS_SUN), intensity=0.5)]


def _grid(pose: Array, framed: Camera) -> Any:
    spacing = 10.0 ** round(math.log10(framed.distance / 20))
    cells = 2 * math.ceil(framed.distance / spacing / 2)
    lines = [[(side, along, 0) for side in (-cells / 2, cells / 2)] for along in range(-cells // 2, cells // 2 + 1)]
    points = spacing * np.vstack([lines, np.array(lines)[..., [1, 0, 2]]]).reshape(-1, 3)
    points[:, :2] += spacing * np.round((framed.target - pose[:3])[:2] / spacing)
    position = three.BufferAttribute(transform(pose, points).astype(np.float32))
    return three.LineSegments(
        three.BufferGeometry(attributes={"position": position}), three.LineBasicMaterial(color=LIGHT["grid"])
    )
