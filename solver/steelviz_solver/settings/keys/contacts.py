"""Which contacts are found and solved, how soft they are, and whether they bounce."""

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import relative_to, setting
from steelviz_solver.settings.keys.idle import NO_CONTACT, off

_NO_BOUNCE = (*NO_CONTACT, off("enable_restitution"))


class ContactKeys(BaseSettings):
    enable_contact: bool = setting(
        True, target="steelviz", read="model",
        means="Whether shapes collide at all. Switch it off to see whether a fault comes from contact.",
        too_low="Bodies pass through each other and through the ground.",
        too_high="Each step pays for collision and for contact rows.",
    )  # fmt: skip
    contact_gap: float = setting(
        0.1, unit="m", within=(0.0, 1e6), slider=(0.001, 0.5), target="steelviz", read="model", idle=NO_CONTACT,
        lesson=15,
        means="How far around each shape contacts are sought (Newton's rigid_gap). A pair adds its two gaps.",
        too_low="Fast bodies sink in before a contact is found, or pass through thin ones.",
        too_high="Many contacts that never touch take up rows and time, and can deflect a fast body that only passes.",
    )  # fmt: skip
    contact_gap_relative: float = relative_to("contact_gap", unit="1", idle=NO_CONTACT)
    collision_interval: int = setting(
        1, unit="steps", within=(1, 100_000), slider=(1, 16), target="steelviz", read="capture", idle=NO_CONTACT,
        means="How many solver steps share one collision pass, as Isaac Lab's substeps do. The steps between two "
        "passes solve the contacts that the first one found.",
        too_low="Every step pays for collision detection.",
        too_high="A body that crosses the contact gap between two passes sinks in, or passes through.",
    )  # fmt: skip
    contact_gap_gate: float | None = setting(
        None, unit="m", within=(0.0, 1e6), word="unbounded", slider=(0.001, 0.5), read="capture", idle=NO_CONTACT,
        lesson=46,
        means="Contacts that are found but lie further apart than this get no rows.",
        too_low="Fast bodies sink in before their contact is solved.",
        too_high="Contacts that never touch take up rows and time.",
    )  # fmt: skip
    contact_gap_gate_relative: float = relative_to("contact_gap_gate", unit="1", idle=NO_CONTACT)
    contact_speculative_scale: float = setting(
        1.0, unit="1", within=(0.0, 1e6), slider=(0.0, 2.0), read="capture", idle=NO_CONTACT, lesson=15,
        means="Share of an open gap that a contact may close in one step.",
        too_low="Bodies slow down or stop in the air before they touch.",
        too_high="Above 1, bodies overshoot into each other.",
    )  # fmt: skip
    contact_regularization: float = setting(
        0.0, unit="1", within=(0.0, 1e6), slider=(0.001, 10.0), idle=NO_CONTACT, lesson=20,
        means="Softness of overlapping contacts. Zero is rigid.",
        too_low="A body on many contacts shares its load among them arbitrarily.",
        too_high="Bodies rest visibly sunk in, by about this value × acceleration × dt² / baumgarte.",
    )  # fmt: skip
    contact_compliance: bool = setting(
        False, cuda_only=True, idle=NO_CONTACT, needs="hydroelastic contacts",
        means="Solves hydroelastic contacts as springs and dampers of their own stiffness.",
        too_low="Hydroelastic contacts are rigid.",
        too_high="Rules out warm start, velocity iterations, friction patches and restitution.",
    )  # fmt: skip
    contact_warmstart: bool = setting(
        False, idle=NO_CONTACT, lesson=25,
        means="Starts each step's solve from the impulses of the step before.",
        too_low="A tall stack needs more iterations to carry its weight.",
        too_high="Carried-over impulses can set a loaded stack bobbing. Rules out sleeping.",
    )  # fmt: skip
    contact_warmstart_decay: float = setting(
        1.0, unit="1", within=(0.0, 1e6), slider=(0.0, 1.0), read="capture",
        idle=(*NO_CONTACT, off("contact_warmstart")), lesson=25,
        means="Factor on the impulses that a warm start carries over.",
        too_low="The warm start stops helping.",
        too_high="Near 1 and above, a heavy load bobs up and down.",
    )  # fmt: skip
    contact_shared_anchor: bool = setting(
        False, idle=NO_CONTACT,
        means="Applies a contact midway between the two surfaces, as PhysX does, not at each one's own point.",
        too_low="Point friction across a gap or an overlap adds a small false torque.",
        too_high="Lever arms are off by half of the gap or the overlap.",
    )  # fmt: skip
    enable_restitution: bool = setting(
        True, idle=NO_CONTACT, needs="restitution", lesson=12,
        means="Lets contacts bounce, with the mean of the two shapes' restitution.",
        too_low="Nothing bounces, whatever its material.",
        too_high="Bouncy shapes take longer to settle.",
    )  # fmt: skip
    restitution_velocity_threshold: float = setting(
        0.5, unit="m/s", within=(0.0, 1e6), slider=(0.01, 5.0), read="capture", idle=_NO_BOUNCE,
        needs="restitution", lesson=13,
        means="Least closing speed at which a contact bounces.",
        too_low="Bouncy bodies chatter and never come to rest.",
        too_high="Slow impacts land dead, which in a small scene is all of them.",
    )  # fmt: skip
    restitution_velocity_threshold_relative: float = relative_to(
        "restitution_velocity_threshold", unit="1/s", idle=_NO_BOUNCE, needs="restitution"
    )
