"""The ways in which a run on Steel differs from MuJoCo's, each with how a trial run does without it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from steelviz_solver.core.names import listed
from steelviz_solver.importers.mjcf import removals
from steelviz_solver.importers.mjcf.reference import Change, Reference
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents

_SHORTER = 5
_CONVERGED = 200


@dataclass(frozen=True, eq=False)
class Difference:
    name: str
    explanation: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # For Steel's run,
    edit: Callable[[Contents], None] | None = None  # and for its scene.
    change: Change | None = None  # For MuJoCo's model.
    # Settings that give Steel what the trial takes from MuJoCo. The two may then still solve it differently.
    switch: Mapping[str, Any] = field(default_factory=dict)

    @property
    def remedy(self) -> Mapping[str, Any]:
        """What a user can set on Steel alone."""
        return self.switch if self.change else self.settings

    def __str__(self) -> str:
        return f"{self.name}: {self.explanation}"


def differences_of(contents: Contents, settings: Settings, reference: Reference) -> list[Difference]:
    """Those that this file has. Where two would each do, the earlier is the likelier cause."""
    model = reference.model
    names = {model.actuator(at).name or f"actuator_{at}": at for at in range(model.nactuator)}
    running = [names[own] for name in contents.actuators if (own := name.partition("/")[2]) in names]
    lost = [
        Difference("a lost feature", f"MuJoCo has {what}, and Steel has not.", change=change)
        for what, change in removals.lost_features(model, running).items()
    ]
    candidates = [*_switches(contents, settings), *lost, *_overlaps(contents, reference), *_solvers(contents, settings)]
    return [each for each in candidates if each.change is None or removals.has_effect(model, each.change)]


def _switches(contents: Contents, settings: Settings) -> Iterator[Difference]:
    axes = [axis for joint in contents.carrier.values() for axis in joint.axes]
    has_limits = any(axis.limits for axis in axes) or any(each.limits for each in contents.tendons.values())
    if has_limits and not settings.enable_joint_limits:
        yield Difference(
            "limits off",
            "Steel ignores joint limits unless enable_joint_limits=True.",
            change=removals.drop_limits,
            switch={"enable_joint_limits": True},
        )
    if any(axis.friction for axis in axes) and not settings.enable_joint_friction:
        yield Difference(
            "joint friction off",
            "Steel ignores frictionloss unless enable_joint_friction=True.",
            change=removals.drop_joint_friction,
            switch={"enable_joint_friction": True},
        )
    surfaces = {
        (geom.priority, geom.friction) for body in contents.bodies.values() for geom in body.geoms if geom.collides
    }
    if len(surfaces) > len(dict(surfaces)):
        yield Difference(
            "friction mixing",
            "MuJoCo gives a contact the larger of its two frictions, and Steel their mean. Give the two shapes one "
            "value, or use scene.set_friction.",
            edit=_let_the_larger_friction_win,
        )
    if any(axis.effort_limit and (axis.kp or axis.kd) for axis in axes) and settings.drive_mode != "rows":
        yield Difference(
            "effort limits",
            "Steel's drives keep to their effort limits as MuJoCo's do only with drive_mode='rows'.",
            {"drive_mode": "rows"},
        )
    if settings.angular_damping and any(body.name not in contents.carrier for body in contents.moving()):
        yield Difference(
            "angular damping", "Steel slows the spin of free bodies unless angular_damping=0.", {"angular_damping": 0}
        )


def _overlaps(contents: Contents, reference: Reference) -> Iterator[Difference]:
    (robot,), links = contents.sources, reference.overlapping_links()
    names = [f"{robot}/{name}" for name in links]

    def edit(own: Contents) -> None:
        for body in (own.bodies[name] for name in names):
            own.bodies[body.name] = body.but(geoms=tuple(geom.but(collides=False) for geom in body.geoms))

    if links:
        yield Difference(
            "overlap at the start",
            f"{listed(names)} start inside other links, and each solver throws them out in its own way. "
            "Start from a keyframe in which they are clear.",
            edit=edit,
            change=removals.drop_contacts_of([reference.bodies[name] for name in links]),
        )


def _solvers(contents: Contents, settings: Settings) -> Iterator[Difference]:
    if settings.enable_contact:
        yield Difference(
            "contact softness",
            "MuJoCo's contacts give way and creep, as solref and solimp say, and Steel's are hard.",
            change=removals.harden_contacts,
        )
        yield Difference(
            "friction cone",
            "MuJoCo's is a pyramid, and Steel's is round, as with cone=\"elliptic\".",
            change=removals.round_the_cone,
        )
    if contents.joints:
        yield Difference(
            "constraint softness",
            "MuJoCo's limits, equalities and joint friction give way, as solref and solimp say, and Steel's are hard.",
            change=removals.harden_joints,
        )
    yield Difference(
        "integrator",
        'Steel takes drives and damping implicitly, much as integrator="implicitfast" does.',
        change=removals.integrate_implicitly,
    )
    if settings.iterations < _CONVERGED:
        yield Difference(
            "iterations",
            f"Steel's solve has not converged, as it has with iterations={_CONVERGED}.",
            {"iterations": _CONVERGED},
        )
    yield Difference(
        "time step",
        f"The two make different errors in a step. These shrink when both take steps {_SHORTER} times shorter.",
        {"dt": max(1e-6, settings.dt / _SHORTER)},
        change=removals.shorten_the_step(_SHORTER),
    )


def _let_the_larger_friction_win(contents: Contents) -> None:
    """By giving it the higher priority. Shapes of the same friction keep the same one."""
    geoms = [geom for body in contents.bodies.values() for geom in body.geoms]
    ranks = {surface: rank for rank, surface in enumerate(sorted({(geom.priority, geom.friction) for geom in geoms}))}
    rubbing = {(geom.priority, geom.friction) for geom in geoms if geom.collides and not geom.frictionless}
    for name, body in contents.bodies.items():
        ranked = (
            geom.but(
                priority=ranks[geom.priority, geom.friction],
                # It would otherwise take the friction from a pair that has some.
                frictionless=geom.frictionless
                and not any(p == geom.priority and mu < geom.friction for p, mu in rubbing),
            )
            for geom in body.geoms
        )
        contents.bodies[name] = body.but(geoms=tuple(ranked))
