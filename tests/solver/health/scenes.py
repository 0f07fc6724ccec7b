"""Scenes of each kind of trouble, and healthy ones, at any size."""

import numpy as np

import steelviz as sv
from tests.support import G, bundled


def grounded(**surface):
    scene = sv.Scene()
    scene.add_ground(**surface)
    return scene


def stack(size=0.1, count=2, ratio=1.0, sunk=0.0, **surface):
    scene = grounded(**surface)
    for level in range(count):
        density = 1000 * (ratio if level == count - 1 else 1)
        scene.add_box(f"box{level}", (size,) * 3, pos=(0, 0, size * (level + 0.5 - sunk)), density=density, **surface)
    return scene


def drop(size=0.1, height=3.0, kind="box", tilt=0.0, restitution=0.0):
    scene = grounded(restitution=restitution)
    sizes = {"box": [(size,) * 3], "sphere": [size / 2], "capsule": [size / 2, size], "cylinder": [size / 2, size]}
    place = {"pos": (0, 0, size * (1.2 + height)), "rpy": (tilt, tilt / 2, 0)}
    getattr(scene, f"add_{kind}")("thing", *sizes[kind], restitution=restitution, **place)
    return scene


def slope(size=0.1, degrees=20.0, friction=0.6, load=0.0):
    """Gravity is tilted in place of the ground."""
    angle = np.radians(degrees)
    scene = sv.Scene({"gravity": (G * np.sin(angle), 0, -G * np.cos(angle))})
    scene.add_ground(friction=friction)
    scene.add_box("block", (2 * size, 2 * size, size / 2), pos=(0, 0, size / 4), friction=friction)
    if load:
        top = {"pos": (0, 0, 0.75 * size), "density": 1000 * load, "friction": friction}
        scene.add_box("load", (2 * size, 2 * size, size / 2), **top)
    return scene


def arm(size=0.1, links=1, swing=1.0, drive=0.0, **hinge):
    """A chain that starts `swing` radians from hanging. With `drive`, its joints follow a sine of that size."""
    scene, parent, along = sv.Scene(), None, np.array([np.sin(swing), 0, -np.cos(swing)]) * size
    for link in range(links):
        name = scene.add_box(f"link{link}", (size / 8, size / 8, size), pos=along * (link + 0.5), rpy=(0, -swing, 0))
        inertia = 1000 * size**5 / 64 * links**3
        gains = {"kp": 100 * inertia * G / size, "kd": 10 * inertia * (G / size) ** 0.5} if drive else {}
        scene.add_hinge(f"joint{link}", parent, name, anchor=along * link, axis=(0, 1, 0), **gains, **hinge)
        if drive:
            scene.set_target(f"joint{link}", lambda time: drive * np.sin(time * (G / size) ** 0.5), seconds=10)
        parent = name
    return scene


def shot(size=0.02, speed=10.0, wall="box", distance=0.53):
    scene = sv.Scene({"gravity": (0, 0, 0), "contact_gap": size / 10})
    if wall == "box":
        scene.add_box("wall", (size / 10, 50 * size, 50 * size), static=True)
    elif wall == "plate":
        scene.add_cylinder("wall", 20 * size, size / 10, rpy=(0, np.pi / 2, 0))
    else:
        corners = np.array([(0, -1, -1), (0, 1, -1), (0, 0, 1), (0.01, 0, 0)]) * 20 * size
        faces = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]
        scene.add_mesh("wall", vertices=corners, faces=faces, collision=wall, static=True)
    scene.add_sphere("ball", size / 2, pos=(-distance, size, 0), velocity=(speed, 0, 0))
    return scene


def roller(radius=0.3, speed=0.03):
    scene = grounded()
    scene.add_sphere("ball", radius, pos=(0, 0, radius), velocity=(speed, 0, 0), spin=(0, speed / radius, 0))
    return scene


def humanoid(height=1.5):
    scene = grounded()
    scene.add_robot("robot", bundled("nv_humanoid.xml"), pos=(0, 0, height))
    return scene
