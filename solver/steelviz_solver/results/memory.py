"""How much memory a run's record takes, said before it is taken."""

import logging

from steelviz_solver.results.contact_history import room_for_contacts
from steelviz_solver.results.history import kept_samples

_log = logging.getLogger("steelviz.progress")
WORTH_SAYING = 250e6
# Bytes. A joint has up to seven coordinates, and most have one.
_A_SAMPLE, _A_BODY, _A_JOINT, _A_JOINT_BEFORE, _A_CONTACT = 18, 69, 52, 36, 64
_CONTACTS_A_BODY = 4


def bytes_to_record(steps: int, keep_every: int, bodies: int, *, has_joints: bool) -> int:
    samples = kept_samples(steps, keep_every)
    a_body = _A_BODY + has_joints * (_A_JOINT + _A_JOINT_BEFORE * (keep_every > 1))
    return samples * (_A_SAMPLE + bodies * a_body) + _A_CONTACT * min(
        _CONTACTS_A_BODY * bodies * samples, room_for_contacts(bodies)
    )


def say_if_large(size: int) -> None:
    if size >= WORTH_SAYING:
        _log.info("The steps that are kept will take about %s of memory. keep_every= keeps fewer.", spelt_bytes(size))


def spelt_bytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{round(size / 1e6, -1):.0f} MB"
