"""Small robots with known values, and their logs from Steel and from MuJoCo itself."""

import mujoco
import numpy as np

import steelviz as sv

DT = 0.004
TRUE = {"shoulder.damping": 0.3, "shoulder.armature": 0.04, "elbow.damping": 0.08, "elbow.armature": 0.015}
JOINTS = ("shoulder", "elbow")
START = (1.2, -0.6)


def arm(values=(), *, drive=None):
    """MJCF of two links that hang in a plane. `drive` is "position", "motor" or None."""
    values = {"shoulder.kp": 30, "shoulder.kd": 0.6, "elbow.kp": 12, "elbow.kd": 0.2, "fore.mass": 0.7} | dict(values)

    def joint(name):
        damping, armature, friction = (values.get(f"{name}.{key}", 0) for key in ("damping", "armature", "friction"))
        return (
            f'<joint name="{name}" axis="0 1 0" damping="{damping}" armature="{armature}" frictionloss="{friction}"/>'
        )

    def actuator(name):
        gains = f'kp="{values[f"{name}.kp"]}" kv="{values[f"{name}.kd"]}"' if drive == "position" else ""
        return f'<{drive} name="{name}_motor" joint="{name}" {gains}/>'

    return f"""
    <mujoco>
      <option timestep="{DT}" integrator="implicitfast"/>
      <worldbody>
        <body name="upper" pos="0 0 1">
          {joint("shoulder")}
          <geom type="capsule" fromto="0 0 0 0 0 -0.3" size="0.02" mass="1.2"/>
          <body name="fore" pos="0 0 -0.3">
            {joint("elbow")}
            <geom type="capsule" fromto="0 0 0 0 0 -0.25" size="0.02" mass="{values["fore.mass"]}"/>
          </body>
        </body>
      </worldbody>
      <actuator>{"".join(map(actuator, JOINTS)) if drive else ""}</actuator>
    </mujoco>"""


def scene_of(text, **keywords):
    scene = sv.Scene()
    scene.add_robot("arm", text, **keywords)
    return scene


def sweep(time):
    """A command for each joint, with a slow and a fast part."""
    return np.array(
        [0.6 * np.sin(3 * time) + 0.3 * np.sin(13 * time), 0.4 * np.sin(5 * time) + 0.2 * np.sin(23 * time)]
    )


def _columns(times, positions, drive, command):
    columns = {"time": times} | dict(zip(JOINTS, np.transpose(positions), strict=True))
    word = {"position": "target", "motor": "effort"}.get(drive)
    return columns | (
        {f"{name}.{word}": each for name, each in zip(JOINTS, command(times), strict=True)} if word else {}
    )


def mujoco_log(values, drive=None, *, seconds=2.0, command=sweep):
    model = mujoco.MjModel.from_xml_string(arm(values, drive=drive))
    data, positions = mujoco.MjData(model), []
    data.qpos[:] = START
    for time in (times := np.arange(round(seconds / DT)) * DT):
        positions.append(data.qpos.copy())
        data.ctrl[:] = command(time)[: model.nu]
        mujoco.mj_step(model, data)
    return _columns(times, positions, drive, command)


def balancing_log(values):
    """MuJoCo's, of the torques with which a controller waves the arm above its shoulder."""
    model = mujoco.MjModel.from_xml_string(arm(values, drive="motor"))
    data, rows = mujoco.MjData(model), []
    data.qpos[:] = upright = (np.pi, 0)
    for time in np.arange(750) * DT:
        data.ctrl[:] = (30, 8) * (upright + sweep(time) / 2 - data.qpos) - (2, 0.2) * data.qvel
        rows.append([time, *data.qpos, *data.ctrl])
        mujoco.mj_step(model, data)
    return dict(zip(("time", *JOINTS, "shoulder.effort", "elbow.effort"), np.transpose(rows), strict=True))


def steel_log(values, drive=None, *, seconds=2.0):
    scene = scene_of(arm(values, drive=drive), joint_positions=dict(zip(JOINTS, START, strict=True)))
    for at, name in enumerate(JOINTS if drive else ()):
        kind = "position" if drive == "position" else "effort"
        scene.set_target(name, lambda time, at=at: float(sweep(time)[at]), kind=kind, seconds=seconds)
    run = sv.simulate(scene, seconds=seconds, enable_joint_friction=any("friction" in name for name in values))
    return _columns(run.time, np.column_stack([run.joint_position(name) for name in JOINTS]), drive, sweep)


def noisy(columns, deviation=0.005, seed=0):
    random = np.random.default_rng(seed)
    return columns | {name: columns[name] + random.normal(0, deviation, len(columns[name])) for name in JOINTS}


def written(path, columns, rows=slice(None)):
    table = np.column_stack(list(columns.values()))[rows]
    np.savetxt(path, table, fmt="%.9g", delimiter=",", header=",".join(columns), comments="")
    return path
