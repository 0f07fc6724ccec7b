"""The springs, dampers and limits of fixed tendons, and the limits of those that are tethers."""

import mujoco

from steelviz_replay.errors import shown
from steelviz_solver.core.names import unused
from steelviz_solver.core.rotations import as_tuple
from steelviz_solver.importers.mjcf.joints import interval
from steelviz_solver.importers.mjcf.lengths import tendon_length
from steelviz_solver.importers.mjcf.tethers import add_tether
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.data import Tendon

_Off = mujoco.mjtDisableBit


def add_tendons(tree: Tree) -> None:
    model, compiled, tendons = tree.model, tree.compiled, tree.contents.tendons
    spatial = []
    for index in range(model.ntendon):
        stiffness = float(model.tendon_stiffness[index]) * (not compiled.disables(_Off.mjDSBL_SPRING))
        damping = float(model.tendon_damping[index]) * (not compiled.disables(_Off.mjDSBL_DAMPER))
        is_limited = model.tendon_limited[index] and not compiled.disables(_Off.mjDSBL_LIMIT, _Off.mjDSBL_CONSTRAINT)
        if not (stiffness or damping or is_limited):
            continue
        name = unused(model.tendon(index).name or f"tendon_{index}", tendons)
        if (length := tendon_length(tree, index)) is None:
            if not (is_limited and add_tether(tree, index)):
                spatial.append((name, index))
            elif stiffness or damping:
                line = compiled.line_of("tendons", index)
                tree.notes.append(f"not honoured: the spring and damping of the tether {shown(name)} ({line}).")
        elif length.terms():
            tendons[name] = Tendon(
                name=name,
                ratios=length.terms(),
                offset=length.offset,
                stiffness=stiffness,
                rest=as_tuple(model.tendon_lengthspring[index]) if stiffness else (0.0, 0.0),
                damping=damping,
                limits=interval(model.tendon_range[index], is_limited),
            )
    for name, index in spatial[:1]:
        more = f" and {len(spatial) - 1} more" if len(spatial) > 1 else ""
        tree.notes.append(
            f"not honoured: the spring, damping or limits of the spatial tendon {shown(name)} "
            f"({compiled.line_of('tendons', index)}){more}; only fixed tendons and tethers act."
        )
