"""Applying the keys that change a scene's own gains, masses, frictions and armatures."""

import numpy as np

from steelviz_solver.core.rotations import as_tuple
from steelviz_solver.settings.keys.scaling import ScalingKeys
from steelviz_solver.settings.resolve import changed_keys
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Actuator
from steelviz_solver.spec.measures import with_mass_times


def apply_scaling(contents: Contents, keys: ScalingKeys) -> None:
    if not ScalingKeys.declarations().keys() & set(changed_keys(keys)):
        return
    rotor = {} if keys.armature is None else {"armature": keys.armature}
    for joint in list(contents.carrier.values()):
        axes = tuple(each.but(kp=each.kp * keys.kp_scale, kd=each.kd * keys.kd_scale, **rotor) for each in joint.axes)
        contents.replace_joint(joint.but(axes=axes))
    contents.actuators = {name: _scaled_servo(each, keys) for name, each in contents.actuators.items()}
    for name, body in contents.bodies.items():
        geoms = tuple(geom.but(friction=geom.friction * keys.friction_scale) for geom in body.geoms)
        contents.bodies[name] = with_mass_times(body.but(geoms=geoms), keys.mass_scale)
    contents.contact_pairs = [pair.but(friction=pair.friction * keys.friction_scale) for pair in contents.contact_pairs]
    contents.pair_frictions = {
        names: pair.but(mu=pair.mu * keys.friction_scale) for names, pair in contents.pair_frictions.items()
    }
    factors = {"kp": keys.kp_scale, "kd": keys.kd_scale, "friction": keys.friction_scale}
    factors |= dict.fromkeys(("mass", "density"), keys.mass_scale)
    for key, each in contents.randomizations.items():
        if each.field in factors:
            low, high = as_tuple(np.multiply((each.low, each.high), factors[each.field]))
            contents.randomizations[key] = each.but(low=low, high=high)


def servo_gains(actuator: Actuator) -> tuple[float, float]:
    """The kp and kd of an actuator that is applied as a force. Those of the others are their axes'."""
    return (max(0, -actuator.bias[1]), max(0, -actuator.bias[2])) if actuator.kind == "force" else (0, 0)


def _scaled_servo(actuator: Actuator, keys: ScalingKeys) -> Actuator:
    """It keeps the length, or else the speed, that each control stands for."""
    kp, kd = servo_gains(actuator)
    stiffer, damper = keys.kp_scale if kp else 1, keys.kd_scale if kd else 1
    aim = stiffer if kp else damper
    return actuator.but(
        gain=as_tuple(np.multiply(actuator.gain, aim)),
        bias=as_tuple(np.multiply(actuator.bias, (aim, stiffer, damper))),
    )
