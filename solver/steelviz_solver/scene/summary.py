"""A scene in words."""

from collections import Counter

from steelviz_solver.scene.deformable_summary import coupling_lines, deformable_lines
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Actuator, Body, Joint
from steelviz_solver.spec.measures import mass_of


class Summary(str):
    """Text that a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def summary_of(contents: Contents, settings: Settings) -> Summary:
    in_rods = tuple(f"{name}/" for name in contents.rods)
    sections = {
        "Bodies": [_body_line(body) for body in contents.bodies.values() if not body.name.startswith(in_rods)],
        "Cloth, rods and liquids": deformable_lines(contents),
        "Coupling": coupling_lines(contents),
        "Joints": [
            *(_joint_line(joint) for joint in contents.joints.values() if not joint.name.startswith(in_rods)),
            *(f"{m.name}: {m.follower} = {m.offset:g} + {m.ratio:g} × {m.leader}" for m in contents.mimics.values()),
        ],
        "Tethers": [
            f"{t.name}: {t.body} stays {t.limits[0]:.4g} to {t.limits[1]:.4g} m from {_vector(t.anchor)}"
            for t in contents.tethers.values()
        ],
        "Actuators": [_actuator_line(each) for each in contents.actuators.values()],
        "Tendons": [f"{each.name}: on {', '.join(dict(each.ratios))}" for each in contents.tendons.values()],
        "Pair friction": [f"{p.first} and {p.second}: {p.mu:g}" for p in contents.pair_frictions.values()],
        "Motion": [
            *(
                f"{t.of}: {t.quantity}, {len(t.times)} keyframe(s) to {t.times[-1]:g} s"
                for t in contents.tracks.values()
            ),
            *(f"{p.body}: pushed with {p.force} N for {p.duration:g} s every {p.every:g} s" for p in contents.pushes),
        ],
        "Random": [
            f"{r.name or 'world'}: {r.field} from {r.low} to {r.high}{' for each part' * r.each}, at each {r.when}"
            for r in contents.randomizations.values()
        ],
        "Settings": [f"{key} = {value}" for key, value in settings.to_dict().items()],
        "Notes": contents.notes,
    }
    floor = f", inertia floor {contents.inertia_floor:g} kg·m²" if contents.inertia_floor else ""
    counts = f"{len(contents.bodies)} bodies, {len(contents.joints)} joints, {contents.worlds} world(s)"
    lines = [f"{counts}, seed {contents.seed}{floor}"]
    for title, entries in sections.items():
        lines += [title, *(f"  {entry}" for entry in entries)] if entries else []
    return Summary("\n".join(lines))


def _body_line(body: Body) -> str:
    counts = Counter(geom.kind.replace("_", " ") for geom in body.geoms)
    shapes = " + ".join(kind if count == 1 else f"{count} × {kind}" for kind, count in counts.items()) or "no shape"
    weight = f"{mass_of(body):.4g} kg" if body.motion == "dynamic" else body.motion
    belt = ", with a moving surface" * any(geom.is_conveyor for geom in body.geoms)
    return f"{body.name}: {shapes}, {weight}, at {_vector(body.pose[:3])}{belt}"


def _vector(values: tuple[float, ...]) -> str:
    return f"({', '.join(f'{round(x, 6) + 0:.4g}' for x in values)})"


def _actuator_line(actuator: Actuator) -> str:
    ends = "".join(f", from {low:g} to {high:g}" for low, high in filter(None, [actuator.control_range]))
    return f"{actuator.name}: {actuator.kind} on {', '.join(dict(actuator.ratios))}, control {actuator.control:g}{ends}"


def _joint_line(joint: Joint) -> str:
    traits = {
        "closes a loop": joint.closes_loop,
        "limited": any(axis.limits for axis in joint.axes),
        "driven": any(axis.kp or axis.kd for axis in joint.axes),
        "sprung": any(axis.stiffness for axis in joint.axes),
    }
    words = "".join(f", {word}" for word, has in traits.items() if has)
    return f"{joint.name}: {joint.kind}, {joint.parent or 'world'} to {joint.child}{words}"
