"""The doctor's report on an Isaac Lab task, as a notebook and the site show it."""

import html

import steelviz as sv
from steelviz.notebook.reports import notebook_address, parts_of
from tests.support import one_box


def test_the_code_for_the_task_keeps_its_indents():
    legs = {"joint_names_expr": [".*"], "stiffness": 25.0}
    solver = {"solver_type": "steel", "free_body_constraint_max": 2}
    task = {"sim": {"dt": 0.005, "physics": {"solver_cfg": solver}}, "scene": {"robot": {"actuators": {"legs": legs}}}}
    diagnosis = sv.doctor(one_box(), task, seconds=0.2)
    shown = next(parts_of(diagnosis, notebook_address)).markup
    assert f">{html.escape(diagnosis.fix.to_isaaclab().rstrip())}</pre>" in shown
