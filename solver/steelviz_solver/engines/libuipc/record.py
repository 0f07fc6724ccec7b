"""libuipc's record in the registry."""

from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.libuipc.settings import LibuipcSettings
from steelviz_solver.engines.libuipc.translation import DIALECT

LIBUIPC = Engine(settings=LibuipcSettings, translation=DIALECT)
