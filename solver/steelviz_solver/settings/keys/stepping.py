"""The time step, gravity, and how hard the solver works on each step."""

from typing import Annotated, Literal

from pydantic import Field

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import setting

_Acceleration = Annotated[float, Field(ge=-1e6, le=1e6)]


class WorldKeys(BaseSettings):
    """These hold for every engine."""

    dt: float = setting(
        1 / 240, unit="s", within=(1e-6, 1.0), slider=(1 / 1920, 1 / 30), target="steelviz", read="capture",
        lesson=2,
        means="Length of one solver step.",
        too_low="Runs are slow, and an overlap throws bodies apart faster, at baumgarte × depth / dt.",
        too_high="Stacks sink and jitter, fast bodies pass through thin ones, and stiff springs blow up.",
    )  # fmt: skip
    gravity: tuple[_Acceleration, _Acceleration, _Acceleration] = setting(
        (0.0, 0.0, -9.81), unit="m/s²", target="steelviz", read="model", lesson=1,
        means="Acceleration of free fall, as a vector. Up is z.",
        too_low="Bodies drift, and friction has little load to work with.",
        too_high="Contacts carry more load, so stacks sink further.",
    )  # fmt: skip


class SteppingKeys(WorldKeys):
    iterations: int = setting(
        12, unit="1", within=(0, 100_000), slider=(1, 200), lesson=22,
        means="Gauss-Seidel sweeps over the constraint rows in each step.",
        too_low="Stacks and grasps sink, jitter or collapse, above all with a heavy body on a light one.",
        too_high="Each step costs more, and gains nothing once the solve has converged.",
    )  # fmt: skip
    velocity_iterations: int = setting(
        0, unit="1", within=(0, 100_000), slider=(0, 16), lesson=19,
        means="Further sweeps after positions are settled, which take the push-out speed off the bodies.",
        too_low="Bodies keep the speed with which an overlap was removed, and fly on.",
        too_high="Each step costs more.",
    )  # fmt: skip
    baumgarte: float = setting(
        0.2, unit="1", within=(0.0, 1.0), read="capture", lesson=17,
        means="Share of an overlap, or of a joint-limit error, that one step removes.",
        too_low="Bodies stay sunk into each other.",
        too_high="Overlapping bodies are thrown apart.",
    )  # fmt: skip
    relaxation: float = setting(
        1.0, unit="1", within=(0.01, 2.0), slider=(0.1, 1.9), read="capture", lesson=26,
        means="Factor on each correction that a sweep makes (successive over-relaxation).",
        too_low="The solve converges slowly, so stacks sink.",
        too_high="Corrections overshoot, so contacts jitter or blow up.",
    )  # fmt: skip
    cfm: float = setting(
        1e-6, unit="1/kg", within=(0.0, 1e6), slider=(1e-8, 10.0), lesson=26,
        means="Added to each row's inverse effective mass. It damps the sweeps without moving their solution.",
        too_low="A row that can barely move its bodies may get a huge impulse.",
        too_high="The solve converges slowly, so heavy bodies sink.",
    )  # fmt: skip
    row_schedule: Literal["interleaved", "contact_then_internal", "phased"] = setting(
        "interleaved", lesson=31,
        means="Order of the rows. 'interleaved' visits all in each sweep; 'phased' does joints, then contacts, "
        "much as PhysX does; 'contact_then_internal' finishes contacts first, so a load on a joint limit sinks.",
    )  # fmt: skip
    nesterov_momentum: bool = setting(
        False, cuda_only=True,
        means="Starts each sweep further along the last sweep's change, to converge in fewer.",
        too_low="Stacks and long chains need more iterations.",
        too_high="Steel's specialised fast solves are bypassed, and a few iterations gain nothing.",
    )  # fmt: skip
    update_mass_matrix_interval: int = setting(
        1, unit="steps", within=(1, 2**31 - 1), slider=(1, 16), lesson=40,
        means="Steps between rebuilds of the mass matrix.",
        too_low="Large articulations spend more of each step on factoring.",
        too_high="Turning bodies and bending arms respond with the inertia of an earlier pose.",
    )  # fmt: skip
