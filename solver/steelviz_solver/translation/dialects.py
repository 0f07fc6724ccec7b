"""The engines whose settings can be translated."""

from steelviz_solver.translation.jolt import JOLT
from steelviz_solver.translation.libuipc import LIBUIPC
from steelviz_solver.translation.mujoco import MUJOCO
from steelviz_solver.translation.physx import PHYSX
from steelviz_solver.translation.rapier import RAPIER

DIALECTS = {dialect.settings.engine: dialect for dialect in (RAPIER, JOLT, MUJOCO, PHYSX, LIBUIPC)}
