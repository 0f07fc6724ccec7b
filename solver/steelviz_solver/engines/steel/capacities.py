"""Sizing the room for contacts and rows."""

import math
from typing import Any

from steelviz_solver.core.notes import Note
from steelviz_solver.engines.steel.stepper import Stepper
from steelviz_solver.settings import Settings
from steelviz_solver.settings.keys.capacities import MAX_CAPACITY, NEWTON_FREE_BODY_ROWS, TOO_MANY_TRIANGLES

# Collision takes time for every slot, used or not, so this starts far below Newton's own estimate.
CONTACTS_PER_SHAPE = 12
ROWS_PER_BODY = 32
HEADROOM = 1.25
_ROW_FAMILIES = ("free_body", "articulation", "propagation")


def first_guess(model: Any, asked: Settings) -> dict[str, int]:
    """Values for the automatic capacities that Steel does not size from the model by itself."""
    rows = NEWTON_FREE_BODY_ROWS
    if model.world_count > 1:  # Each world pays for its rows, which are then most of the memory.
        rows = min(rows, ROWS_PER_BODY * math.ceil(model.body_count / model.world_count))
    guess = {
        "rigid_contact_max": min(CONTACTS_PER_SHAPE * max(model.shape_count, 4), MAX_CAPACITY),
        "free_body_constraint_max": rows,
    }
    return {key: size for key, size in guess.items() if getattr(asked, key) is None}


def grown(stepper: Stepper, asked: Settings) -> dict[str, int]:
    """Larger values for the automatic capacities that have overflowed so far."""
    wanted = {
        key: min(_power_of_two(needed * HEADROOM), stepper.physics.largest.get(key, MAX_CAPACITY), MAX_CAPACITY)
        for key, needed in _shortfalls(stepper, stepper.physics.watermarks()).items()
        if getattr(asked, key) is None
    }
    return {key: size for key, size in wanted.items() if size > (getattr(stepper.settings, key) or 0)}


def overflow_messages(stepper: Stepper) -> tuple[Note, ...]:
    """What was dropped, if anything."""
    marks = stepper.physics.watermarks()
    messages = [
        Note(
            "overflow",
            key,
            f"{'The contact buffer filled up' if key == 'rigid_contact_max' else 'Rows were dropped'}: {key} is "
            f"{getattr(stepper.settings, key)}, and the run needed at least {needed}. "
            + _way_out(needed, stepper.physics.largest.get(key)),
        )
        for key, needed in _shortfalls(stepper, marks).items()
    ]
    if "dropped_triangles" in marks:
        messages.append(Note("overflow", None, f"Contacts with meshes were dropped. {TOO_MANY_TRIANGLES}"))
    if not messages:
        try:
            stepper.physics.check_constraint_capacity()
        except RuntimeError as error:
            messages.append(Note("overflow", None, str(error)))
    return tuple(messages)


def _way_out(needed: int, largest: int | None) -> str:
    if largest is None or needed <= largest:
        return "Raise it, or leave it 'auto'."
    return (
        f"A GPU has room for no more than {largest} here. Lower contact_gap, "
        "set articulated_contact_response='propagation', or run with device='cpu'."
    )


def _shortfalls(stepper: Stepper, marks: dict[str, int]) -> dict[str, int]:
    """The capacities that have overflowed, with what each needed."""
    needs = {
        f"{family}_constraint_max": marks[f"{family}_raw_high_water"]
        for family in _ROW_FAMILIES
        if marks[f"{family}_overflow_world_steps"]
    }
    # Full counts too: Newton then skips further convex pairs without counting them, and Steel flags nothing.
    if marks["contact_high_water"] >= (room := stepper.physics.contact_room):
        needs["rigid_contact_max"] = max(marks["contact_high_water"], room + 1)
    return needs


def _power_of_two(at_least: float) -> int:
    return 1 << int(at_least).bit_length()
