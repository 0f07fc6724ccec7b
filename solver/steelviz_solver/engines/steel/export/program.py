"""A run as a program in plain Newton."""

import warnings
from collections.abc import Iterator, Mapping

from steelviz_solver.core.names import listed
from steelviz_solver.engines.steel.export.differences import Differences
from steelviz_solver.engines.steel.export.loop import Loop
from steelviz_solver.engines.steel.export.matching import Places
from steelviz_solver.engines.steel.export.structure import NotImportedError, Structure
from steelviz_solver.engines.steel.export.surfaces import is_written_out, velocity_lines
from steelviz_solver.engines.steel.export.writer import Writer, numbers
from steelviz_solver.engines.steel.model import BuiltWorld, one_world
from steelviz_solver.engines.steel.warp_internals.log import warp_lock
from steelviz_solver.plan.request import Request
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.settings import Settings
from steelviz_solver.settings.keys.capacities import MAX_CAPACITY, WATERMARKS
from steelviz_solver.settings.to_newton import is_crowded, newton_code, solver_lines
from steelviz_solver.spec.contents import Contents

_ROOM = 2  # Times the most that the run needed. A longer run, or another start, may well need more than it did.
_MOST_WRITTEN_OUT = 300


def program_of(request: Request, record: RunRecord) -> str:
    contents, used = request.contents, record.settings
    settings = _with_room(request.settings, used, record.watermarks) if isinstance(used, Settings) else request.settings
    if request.builder is not None:
        return settings.to_newton()
    crowded = is_crowded(len(record.layout.shape_body), contents.worlds)
    if sum(name.partition("/")[0] not in contents.sources for name in contents.bodies) > _MOST_WRITTEN_OUT:
        code = newton_code(settings, is_crowded=crowded)
        return f"# There are too many bodies to write out. scene.to_builder() has them.\n{code}"
    with warp_lock(), warnings.catch_warnings(action="ignore"):
        # Without contact, all shapes are in the group that meets nothing, which is no change to make to a model.
        world = one_world(contents, settings.replace(enable_contact=True))
        writer, places = _structure(contents, world, settings, {})
        Differences(writer, world.builder, places).write()
    if contents.worlds > 1:
        writer.heading("The worlds.")
        writer.write("world, builder = builder, newton.ModelBuilder(gravity=builder.gravity)")
        writer.write(f"builder.replicate(world, {contents.worlds})")
    writer.heading("The model and the solver.")
    writer.write("model = builder.finalize()", "newton.eval_fk(model, model.joint_q, model.joint_qd, model)")
    writer.write(*velocity_lines(contents, world, places.shapes))
    writer.write(*solver_lines(settings, is_crowded=crowded))
    writer.heading("What the run had, and this code has not.")
    for remark in _unsaid(request, commanded=bool(record.commands or record.changes)):
        writer.comment(remark)
    Loop(writer, contents, world, places, settings).write(float(record.trajectory.time[-1]))
    return writer.text()


def _structure(
    contents: Contents, world: BuiltWorld, settings: Settings, unimported: dict[str, str]
) -> tuple[Writer, Places]:
    writer = Writer()
    writer.run(f"builder = newton.ModelBuilder(gravity=({numbers(settings.gravity)}))")
    writer.run("newton.solvers.SolverSteel.register_custom_attributes(builder)")
    structure = Structure(writer, contents, world, unimported)
    try:
        structure.write()
    except NotImportedError as error:
        return _structure(contents, world, settings, unimported | {error.args[0]: error.args[1]})
    return writer, structure.places


def _with_room(asked: Settings, used: Settings, watermarks: Mapping[str, int]) -> Settings:
    """A capacity that the user gave is kept. The others go into code that cannot grow them."""
    sized = {
        key: min(max(size, _ROOM * watermarks.get(mark, 0)), MAX_CAPACITY)
        for key, mark in WATERMARKS.items()
        if getattr(asked, key) is None and (size := getattr(used, key)) is not None
    }
    return used.replace(**sized)


def _unsaid(request: Request, *, commanded: bool) -> Iterator[str]:
    contents = request.contents
    if request.is_translated:
        title = request.engine_settings.title
        yield f"The run was on {title}. Its own settings are not here; sv.translate gives the nearest."
    if commanded:
        yield "The commands that a controller, or your own loop, gave while it ran."
    named = {
        "The paths of {}.": [name for name, quantity in contents.tracks if quantity in ("pos", "quat_xyzw")],
        "The moving surfaces of {}.": [
            body.name
            for body in contents.bodies.values()
            for geom in body.geoms
            if geom.is_conveyor and not is_written_out(geom)
        ],
        "The pushes on {}.": [push.body for push in contents.pushes],
        "The random fields {}.": [f"{name or 'world'}: {field}" for name, field in contents.randomizations],
        "Each world's own position of {}.": [body.name for body in contents.bodies.values() if body.shifts],
        "The cloth, soft bodies and liquids {}, which other solvers move.": list(contents.deformables),
    }
    yield from (sentence.format(listed(dict.fromkeys(names))) for sentence, names in named.items() if names)
