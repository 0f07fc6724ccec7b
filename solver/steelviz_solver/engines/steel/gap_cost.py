"""The note that the default contact gap makes a run slow. It goes by counts, so the same run always has it."""

from steelviz_solver.core.notes import Note
from steelviz_solver.plan.request import Request

SMALL_GAP = 0.01
# Of the real robots, those with this many far contacts in a step, and this many for each near one, are about three
# times slower or more. `make bench ONLY=real_robots` marks them.
_LEAST_FAR, _FAR_FOR_EACH_NEAR = 64, 3
_LEAST_FAR_WITHOUT_JOINTS = 256  # A free body's contact costs less than a link's.


def gap_notes(request: Request, steps: int, near: int, far: int) -> list[Note]:
    """`near` counts the contacts of all steps that `SMALL_GAP` would also find, and `far` the others."""
    settings, contents = request.settings, request.contents
    least = _LEAST_FAR if contents.joints else _LEAST_FAR_WITHOUT_JOINTS
    if not steps or far < max(least * steps, _FAR_FOR_EACH_NEAR * near):
        return []
    own_gaps = (geom.contact_gap or 0 for body in contents.bodies.values() for geom in body.geoms)
    if request.builder is not None or "contact_gap" in settings.explicit() or max(own_gaps, default=0) > SMALL_GAP:
        return []
    text = (
        f"The default contact gap makes this run several times slower than it needs to be: {far / (near + far):.0%} "
        f"of its contacts are between shapes over {200 * SMALL_GAP:g} cm apart. contact_gap={SMALL_GAP} leaves those "
        f"out, and still stops shapes that approach at up to {2 * SMALL_GAP / settings.dt:.2g} m/s."
    )
    return [Note("speed", "contact_gap", text)]
