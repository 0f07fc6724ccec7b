"""Room for contacts and constraint rows. Left on "auto", each grows until the run fits."""

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting
from steelviz_solver.settings.keys.idle import NO_CONTACT

MAX_CAPACITY = 2**22
NEWTON_FREE_BODY_ROWS = 512
# For each capacity, Steel's watermark of the most that a step asked for.
WATERMARKS = {
    "free_body_constraint_max": "free_body_raw_high_water",
    "articulation_constraint_max": "articulation_raw_high_water",
    "propagation_constraint_max": "propagation_raw_high_water",
    "rigid_contact_max": "contact_high_water",
}
TOO_MANY_TRIANGLES = (
    "More triangles lie near other shapes than Newton has room for. Lower contact_gap, or use coarser meshes."
)
_CAPACITY = {"within": (1, MAX_CAPACITY), "word": "auto", "slider": (16, 8192)}
_WASTE = "Memory and time go on empty slots."


class CapacityKeys(BaseSettings):
    rigid_contact_max: int | None = setting(
        None, unit="contacts", **_CAPACITY, target="steelviz", idle=NO_CONTACT, lesson=27,
        means="Room for contacts in the collision pipeline.",
        too_low="Once it is full, a step loses some or all of its contacts, and bodies fall through each other.",
        too_high=_WASTE,
    )  # fmt: skip
    free_body_constraint_max: int | None = setting(
        None, unit="rows", **_CAPACITY, lesson=27,
        means="Room in each world for the contact and speed-limit rows of free bodies. Newton's own default is 512.",
        too_low="Rows are dropped: bodies sink in, and are thrown out when their rows return.",
        too_high=_WASTE,
    )  # fmt: skip
    articulation_constraint_max: int | None = setting(
        None, unit="rows", **_CAPACITY, needs="joints", lesson=27,
        means="Room in each world for the rows of jointed bodies: their contacts, limits, drives and couplings.",
        too_low="Rows are dropped: links sink in, and limits and drives stop acting.",
        too_high=_WASTE,
    )  # fmt: skip
    propagation_constraint_max: int | None = setting(
        None, unit="rows", **_CAPACITY,
        means="Room in each world for contact rows when articulated_contact_response is 'propagation'.",
        too_low="Rows are dropped: bodies sink in, and are thrown out when their rows return.",
        too_high=_WASTE,
    )  # fmt: skip
    warn_constraint_overflow: bool = setting(
        True, read="capture", lesson=27,
        means="Warns when a capacity that you set overflows. run.overflow says so either way.",
        too_low="Dropped rows are easy to miss.",
        too_high="A run that overflows on purpose warns too.",
    )  # fmt: skip
    row_watermark: bool = setting(
        False, lesson=27,
        means="Reports the most rows and contacts that any step needed, as run.row_watermarks.",
        too_low="Capacities for your own loop have to be guessed.",
        too_high="In your own loop, each step does a little more work.",
    )  # fmt: skip
