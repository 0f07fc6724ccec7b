"""Running one model again and again, with other values in each of its worlds."""

from collections.abc import Mapping
from dataclasses import replace

import newton

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.layout import host
from steelviz_solver.engines.steel.session import SteelSession
from steelviz_solver.plan.request import Request
from steelviz_solver.results.trajectory import Outcome
from steelviz_solver.spec.data import Track

_OF_AXES = {
    "position": "joint_q",
    "velocity": "joint_qd",
    "damping": "joint_damping",
    "armature": "joint_armature",
    "friction": "joint_friction",
    "kp": "joint_target_ke",
    "kd": "joint_target_kd",
}
_POWERS_OF_MASS = {"body_mass": 1, "body_inv_mass": -1, "body_inertia": 1, "body_inv_inertia": -1}


class CandidateSession(SteelSession):
    def __init__(self, request: Request, device: str | None) -> None:
        super().__init__(request, device, expected_steps=0)
        self._as_built = {name: host(self._built.model, name) for name in (*_OF_AXES.values(), *_POWERS_OF_MASS)}

    def run(
        self, changes: Mapping[tuple[str, str], Array], tracks: Mapping[tuple[str, str], Track], steps: int
    ) -> Outcome:
        """From the start. `changes` are by axis or body and field: what each world adds to the scene's value."""
        built, model = self._built, self._built.model
        arrays = {name: array.copy() for name, array in self._as_built.items()}
        for (name, field), added in changes.items():
            if field == "mass":
                bodies = built.layout.bodies.find(name, "all")
                factors = 1 + added / self._as_built["body_mass"][bodies]
                for key, power in _POWERS_OF_MASS.items():
                    arrays[key][bodies] = (arrays[key][bodies].T * factors**power).T
            else:
                arrays[_OF_AXES[field]][built.layout.joints.places(name)[int(field != "position")]] += added
        with self._locked():
            for name, array in arrays.items():
                getattr(model, name).assign(array)
            newton.eval_fk(model, model.joint_q, model.joint_qd, model)
        layout = replace(built.layout, mass=arrays["body_mass"])  # Gravity compensation goes by it.
        self._built = replace(built, contents=replace(built.contents, tracks=dict(tracks)), layout=layout)
        self._expected_steps = steps
        self._begin(rebuild=False)  # A solver copies some of these values when it is made.
        self.advance(steps, self.settings.dt)
        return self.outcome()
