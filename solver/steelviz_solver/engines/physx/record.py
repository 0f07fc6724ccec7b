"""PhysX's record in the registry."""

from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.physx.settings import PhysxSettings
from steelviz_solver.engines.physx.translation import DIALECT

PHYSX = Engine(settings=PhysxSettings, translation=DIALECT)
