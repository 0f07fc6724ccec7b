"""From a libuipc scene config to Steel."""

from steelviz_solver.engines.libuipc.settings import LibuipcSettings
from steelviz_solver.translation.rules import Dialect, Direction, Rule
from steelviz_solver.translation.shared_rules import SCALING, because, same, scaled

_HALF = "half, as a pair adds its two gaps"
_BARRIER = "libuipc's barrier pushes from this distance on. Steel looks this far, and pushes only at a touch."

DIALECT = Dialect(
    LibuipcSettings,
    usual_up="y",
    from_steel=None,
    caveat="libuipc was not run: its rules follow from the descriptions in its config schema.",
    to_steel=Direction(
        (
            same("dt"),
            same("gravity"),
            *SCALING,
            same("contact_enable", "enable_contact"),
            same("contact_friction_enable", "enable_friction"),
            scaled("contact_d_hat", "contact_gap", 0.5, _HALF, _BARRIER),
            Rule(
                ("contact_d_hat_relative",),
                ("contact_gap_relative",),
                lambda config: (max(0.0, config.contact_d_hat_relative / 2),),
                f"{_HALF}; if positive, it wins, and otherwise it is off",
                _BARRIER,
                lambda config: config.contact_d_hat_relative <= 0,
            ),
            same("sanity_check_enable", "sanity_check", "steelviz runs checks of its own, start overlaps among them."),
            same("extras_strict_mode_enable", "strict", "steelviz raises for an unhealthy run, and not at a limit."),
        ),
        because("In a libuipc config this is a section, with a key 'enable'.", "sanity_check", "strict"),
    ),
)
