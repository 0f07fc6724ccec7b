"""A request in, an outcome out, with capacities grown until nothing is dropped."""

import time
import warnings
from typing import Any

import warp as wp

from steelviz_replay.newton_model import find_device
from steelviz_solver.engines.steel.capacities import first_guess, grown, overflow_messages
from steelviz_solver.engines.steel.model import bodies_of, build_model
from steelviz_solver.engines.steel.quiet_warp import exclusive_and_quiet
from steelviz_solver.engines.steel.stepper import Stepper
from steelviz_solver.request import Request
from steelviz_solver.settings.resolve import refuse_cuda_only
from steelviz_solver.trajectory import Outcome

# An overflow costs at most this many wasted steps.
STEPS_BETWEEN_CHECKS = 32


def check(request: Request, device: str | None) -> None:
    with exclusive_and_quiet():
        if not find_device(device).is_cuda:
            refuse_cuda_only(request.settings)


def run(request: Request, device: str | None) -> Outcome:
    with exclusive_and_quiet(), wp.ScopedDevice(find_device(device)):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            model = build_model(request.scene, request.settings)
            stepper, wall_seconds = _run_until_it_fits(model, request)
        return Outcome(
            bodies=bodies_of(model),
            trajectory=stepper.finish(),
            settings=stepper.settings,
            device_name=model.device.name,
            wall_seconds=wall_seconds,
            overflow=overflow_messages(stepper),
            watermarks=stepper.solver.constraint_row_watermarks(),
            notes=tuple(dict.fromkeys(f"Newton: {warning.message}" for warning in said)),
        )


def _run_until_it_fits(model: Any, request: Request) -> tuple[Stepper, float]:
    capacities = first_guess(model, request.settings)
    while True:
        stepper = Stepper(model, request.settings.replace(**capacities), request.steps)
        started = time.perf_counter()
        larger: dict[str, int] = {}
        while stepper.steps_done < request.steps and not larger:
            # Most scenes are at their busiest from the start, so the first check comes after one step.
            batch = STEPS_BETWEEN_CHECKS if stepper.steps_done else 1
            stepper.advance(min(batch, request.steps - stepper.steps_done))
            larger = grown(stepper, request.settings)
        if not larger:
            return stepper, time.perf_counter() - started
        capacities |= larger
