"""An overlap that lasts. That of an impact is gone within a few steps."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence, stretches, worst
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.limp import judged_size
from steelviz_solver.health.remedies import CONVERGENCE, LATE_CONTACTS, wider_gaps
from steelviz_solver.health.symptom import Symptom

_DEEP = 0.02  # Of the body's size.
_GIVES_WAY = 0.25  # Of its size. An overlap that goes on deepening to this need not last: the body may be squeezed out.
_LASTING, _LASTING_SAMPLES = 0.05, 4  # Seconds, and at least this many samples.


def check(evidence: Evidence) -> Iterator[Finding]:
    depths, size = evidence.depths, judged_size(evidence)
    # In a small body, the solver's usual error is a share of the way that it falls in a step.
    allowed = evidence.margin * np.clip(2 * evidence.g * evidence.dt**2, _DEEP * size, 0.1 * size)
    span = evidence.samples_in(_LASTING, _LASTING_SAMPLES)
    told = set()
    for body in worst(depths.max(axis=0) * evidence.is_dynamic / allowed):
        for start, end in stretches(depths[:, body] > allowed[body]):
            depth = depths[start:end, body]
            if start == 0 or evidence.teleported[start, body]:  # It was put there, and may take its time to leave.
                lingers = end == evidence.samples and evidence.time[-1] - evidence.time[start] > 10 * _LASTING
                is_sinking = len(depth) > span and (lingers or depth[span:].max() > 1.1 * depth[0])
            else:
                lasts = len(depth) > span and (depth[span:] > 0.8 * depth[:-span]).any()
                is_sinking = lasts or (np.argmax(depth) > 0 and depth.max() > _GIVES_WAY * size[body])
            if is_sinking:
                deepest = evidence.contacts.deepest_of(body, min(start + int(np.argmax(depth)), evidence.samples - 2))
                other = "what it touches" if deepest is None else evidence.name_of_shape(deepest[0])
                message = f"{evidence.name_of(body)} sinks {length(depth.max())} into {other}."
                partner = -1 if deepest is None else int(evidence.geometry.of.body[deepest[0]])
                if (partner, body) not in told:
                    told.add((body, partner))
                    yield evidence.finding(body, start, float(depth.max()), "m", message)
                break


SYMPTOM = Symptom(
    name="sinking",
    words="Bodies sink into each other",
    lesson=23,
    check=check,
    cause="The solver does not hold this contact against its load.",
    remedies=wider_gaps,
    suspects=("contact_regularization", "max_depenetration_velocity", *LATE_CONTACTS, *CONVERGENCE),
)
