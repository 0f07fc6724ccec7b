"""Every engine that steelviz knows. All lists of engines are read from this one."""

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.jolt.record import JOLT
from steelviz_solver.engines.libuipc.record import LIBUIPC
from steelviz_solver.engines.mujoco.record import MUJOCO
from steelviz_solver.engines.physx.record import PHYSX
from steelviz_solver.engines.rapier.record import RAPIER
from steelviz_solver.engines.steel.record import STEEL

ENGINES = {engine.name: engine for engine in (STEEL, RAPIER, JOLT, MUJOCO, PHYSX, LIBUIPC)}
DEFAULT_ENGINE = STEEL.name


def runnable_engines() -> dict[str, Engine]:
    return {name: engine for name, engine in ENGINES.items() if engine.runner}


def find_engine(name: object) -> Engine:
    """One that can be run, whatever the letter case of its name."""
    key, engines = str(name).strip().lower(), runnable_engines()
    if key not in engines:
        only_read = " Its settings can be translated, but it is not run." if key in ENGINES else ""
        raise SteelvizError(f"Unknown engine {shown(name)}.{only_read} The engines are: {', '.join(engines)}.")
    return engines[key]
