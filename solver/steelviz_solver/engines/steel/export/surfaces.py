"""The code for height fields and moving surfaces."""

import textwrap
from collections.abc import Container, Iterator

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.export.writer import Writer, literal, numbers
from steelviz_solver.engines.steel.model import BuiltWorld
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Geom
from steelviz_solver.spec.surfaces import surface_triangles

_MOST_HEIGHTS, _MOST_VERTICES = 129**2, 1000


def is_written_out(geom: Geom) -> bool:
    """Whether it is a height field or a conveyor that is short enough for code. It then replaces an importer's."""
    if geom.heights is not None:
        return geom.heights.values.size <= _MOST_HEIGHTS
    return geom.is_conveyor and (geom.mesh is None or len(geom.mesh.points) <= _MOST_VERTICES)


def write_source(writer: Writer, geom: Geom, shape: int) -> str:
    """Returns the name that the code gives it."""
    if geom.heights is not None:
        heights, (half_x, half_y, _) = geom.heights.grid * geom.size[2], map(literal, geom.size)
        writer.run(f"heights = np.reshape({_wrapped(numbers(heights))}, {heights.shape})")
        writer.run(f"terrain = newton.Heightfield(heights, *heights.shape, hx={half_x}, hy={half_y})")
        return "terrain"
    points, faces = surface_triangles(geom)
    writer.run(f"vertices = np.reshape({_wrapped(numbers(points))}, (-1, 3))")
    writer.run(f"faces = {_wrapped(_whole_numbers(faces))}")
    writer.run(f"belt_{shape} = newton.Mesh(vertices, faces, enable_surface_velocity=True)")
    return f"belt_{shape}"


def velocity_lines(contents: Contents, world: BuiltWorld, written: Container[int]) -> Iterator[str]:
    """They come after the model is finalized, which puts each mesh on the device."""
    for body in contents.bodies.values():
        for shape, geom in zip(world.where.shapes[body.name], body.geoms, strict=True):
            if geom.is_conveyor and is_written_out(geom) and shape in written:
                turning = f"np.cross({literal(geom.surface_spin)}, belt_{shape}.vertices)"
                yield f"belt_{shape}.mesh.velocities.assign({turning} + {literal(geom.surface_velocity)})"


def _whole_numbers(values: Array) -> str:
    return ", ".join(map(str, values.ravel().tolist()))


def _wrapped(items: str) -> str:
    lines = textwrap.wrap(items, 114, break_on_hyphens=False)
    return "[\n" + "".join(f"    {line}\n" for line in lines) + "]"
