"""The user's scene, made ready to repeat what a log shows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.limits import MAX_FIT_STEPS
from steelviz_solver.core.names import listed
from steelviz_solver.scene.sysid import set_fitted
from steelviz_solver.search.fit.log import Log
from steelviz_solver.search.fit.parameters import Parameter
from steelviz_solver.search.fit.scales import Motion, inertia_about, scale_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.resolve import changed_keys
from steelviz_solver.spec.contents import Contents

_SET_BY = {"kp": "kp_scale", "kd": "kd_scale", "mass": "mass_scale", "armature": "armature"}


def settings_for(settings: Settings, parameters: Sequence[Parameter], log: Log) -> Settings:
    fields = {each.field for each in parameters}
    if log.time[-1] > MAX_FIT_STEPS * settings.dt:
        raise SteelvizError(
            f"The log lasts {log.time[-1]:g} s, which at dt={settings.dt:g} is past a fit's limit of "
            f"{MAX_FIT_STEPS:,} steps. Cut it to {MAX_FIT_STEPS * settings.dt:g} s; a few seconds are often enough."
        )
    for key in {"isaaclab", *(_SET_BY.get(field) for field in fields)}.intersection(changed_keys(settings)):
        raise SteelvizError(f"The setting {key} would change the values that are fitted. Leave it out.")
    if "friction" not in fields:
        return settings
    if not settings.explicit().get("enable_joint_friction", True):
        raise SteelvizError("Friction cannot be fitted while enable_joint_friction is off. Leave that setting out.")
    return settings.replace(enable_joint_friction=True)


def staged(
    contents: Contents, log: Log, motion: Motion, parameters: Sequence[Parameter], unpowered: Collection[str]
) -> tuple[Contents, list[str]]:
    """One world, with nothing random, and with a drive wherever a gain is fitted."""
    if contents.deformables:
        raise SteelvizError("A fit runs many worlds, and cloth, soft bodies and liquids run in one. Take them out.")
    notes = _unlogged_notes(contents, log)
    if contents.randomizations or contents.pushes:
        notes.append("The scene's random fields and pushes were left out of the fit.")
    own = replace(contents.copy(), worlds=1, randomizations={}, pushes=[])
    own.bodies = {name: body.but(shifts=()) for name, body in own.bodies.items()}
    if any(0 < log.start < track.times[-1] for track in own.tracks.values()):  # The log is on the scene's clock.
        own.tracks = {
            key: track.but(times=tuple(time - log.start for time in track.times)) for key, track in own.tracks.items()
        }
    own.change_axes((name, {"kp": 0.0, "kd": 0.0}) for name in unpowered)
    for each in parameters:
        if each.field in ("kp", "kd") and not each.start:
            values = own.axis(each.target)[1].model_dump()
            guess = scale_of(each.field, inertia_about(own, each.target), values, motion)
            set_fitted(own, each.target, each.field, guess * (4 if each.field == "kp" else 0.1))
    return own, notes


def _unlogged_notes(contents: Contents, log: Log) -> list[str]:
    axes, notes = contents.axes(), []
    roots = {contents.root_of(axes[name][0].child) for name in log.positions}
    if free := sorted(
        root for root in roots if root not in contents.carrier and contents.bodies[root].motion == "dynamic"
    ):
        notes.append(
            f"The base {listed(free)} is free, and starts as the scene has it. If the robot was on a stand, fix it: "
            "add_robot(floating=False), or --fixed-base."
        )
    others = [
        name
        for name, (joint, _) in axes.items()
        if name not in log.positions and contents.root_of(joint.child) in roots
    ]
    if others:
        notes.append(f"The log has no positions of {listed(others)}, which start as the scene has them.")
    return notes
