"""A libuipc scene config, which is only translated. It has sections, gravity is a column, and a flag is 0 or 1."""

from collections.abc import Mapping
from typing import Any, ClassVar

from steelviz_solver.settings.declaration import plain, setting
from steelviz_solver.settings.other import Spelt
from steelviz_solver.translation.translated_settings import TranslatedSettings


def _under(section: str, names: str) -> list[str]:
    return [f"{section}/{name}" for name in names.split()]


class LibuipcSettings(TranslatedSettings):
    """The keys that have a counterpart. The others of `Scene.config_schema()` are `unavailable`."""

    engine: ClassVar[str] = "libuipc"
    title: ClassVar[str] = "libuipc"
    unavailable = {
        **dict.fromkeys(
            [
                *_under("newton", "ccd_tol max_iter min_iter transrate_tol use_adaptive_tol"),
                *_under("newton", "velocity_tol velocity_tol_relative"),
                *_under("newton/semi_implicit", "K_min beta_tol enable"),
                *_under("line_search", "max_iter report_energy"),
                *_under("linear_system", "check_interval fem_preconditioner solver tol_rate use_cuda_graph"),
            ],
            "It tunes libuipc's Newton solve, and Steel runs a fixed number of sweeps.",
        ),
        **dict.fromkeys(
            [
                *_under("contact", "constitution eps_velocity eps_velocity_relative"),
                *_under("contact/adaptive", "init_kappa kappa_eval_scale max_kappa min_kappa"),
                *_under("contact/al-ipc", "alpha_lower_bound decay_factor toi_threshold"),
                *_under("contact/al-ipc", "mu_scale_abd mu_scale_diag_norm mu_scale_fem mu_scale_mode"),
                "cfl/enable",
            ],
            "It tunes libuipc's contact energies, and Steel solves contacts by impulses.",
        ),
        **dict.fromkeys(
            [
                *_under("extras/debug", "dump_linear_pcg dump_linear_system dump_mas_matrices dump_surface"),
                "sanity_check/mode",
            ],
            "It chooses libuipc's diagnostic output.",
        ),
        "collision_detection/method": "Steel's broad phase is not a setting.",
        "diff_sim/enable": "steelviz takes no derivatives of a run.",
        "integrator/type": "Steel has one integrator, semi-implicit Euler.",
    }

    dt: float = setting(0.01, unit="s", within=(1e-6, 1.0), means="Length of one step.")
    gravity: tuple[float, float, float] = setting((0.0, 0.0, -9.8), unit="m/s²", means="Once turned to z up.")
    contact_enable: bool = setting(True, means="Whether shapes collide.")
    contact_friction_enable: bool = setting(True, means="Whether contacts have friction.")
    contact_d_hat: float = setting(0.01, unit="m", within=(0.0, 1e6), means="Distance at which contact acts.")
    contact_d_hat_relative: float = setting(0.0, unit="1", within=(-1e6, 1e6), means="The same, over the diagonal.")
    sanity_check_enable: bool = setting(True, means="Refuses a scene that starts with an intersection.")
    extras_strict_mode_enable: bool = setting(False, means="Makes errors of the solver's warnings.")

    @classmethod
    def spelt(cls, values: Mapping[str, Any]) -> list[Spelt]:
        return [each._replace(value=_as_ours(each.key, each.value)) for each in super().spelt(values)]


def _as_ours(key: str, value: Any) -> Any:
    value = plain(value)
    if key == "gravity" and isinstance(value, tuple):
        return tuple(row[0] if isinstance(row, list | tuple) and len(row) == 1 else row for row in value)
    return bool(value) if key.endswith("_enable") and value in (0, 1) else value
