"""The keys `visuals`, `meshes` and `textures` of a scene's file. They are a replay's, with `b` a place in `bodies`."""

from collections.abc import Mapping, Sequence
from typing import Any

from steelviz_replay.looks import Look
from steelviz_replay.record import InconsistentError
from steelviz_replay.visual_assets import Texture, VisualMesh
from steelviz_replay.visuals import Visual, assets_of, bind_assets, check_assets, check_visuals
from steelviz_solver.core.errors import SceneError
from steelviz_solver.spec.data import Body
from steelviz_solver.spec.visuals import visuals_of


def visual_keys(bodies: Sequence[Body], notes: list[str]) -> dict[str, Any]:
    own = visuals_of(bodies, notes)
    visuals = [each.model_copy(update={"b": at}) for at, body in enumerate(bodies) for each in own.get(body.name, ())]
    return {"visuals": [each.model_dump() for each in visuals], **assets_of(visuals)} if visuals else {}


def with_looks(
    bodies: Sequence[Body], visuals: list[Visual], meshes: Mapping[str, VisualMesh], textures: Mapping[str, Texture]
) -> list[Body]:
    looks: dict[int, list[Look]] = {}
    try:
        check_visuals(visuals, len(bodies))
        check_assets(meshes, textures)
        bind_assets("visuals", visuals, meshes, textures)
        for index, each in enumerate(visuals):
            for key in [*(each.model_extra or ()), *({"w", "n", "d"} & each.model_fields_set)]:
                raise InconsistentError(f"visuals[{index}].{key[:70]}", "is not a known key")
            if each.b < 0:
                raise InconsistentError(f"visuals[{index}].b", "must be a place in 'bodies'")
            looks.setdefault(each.b, []).append(Look.of(each))
    except InconsistentError as error:
        raise SceneError(f"'{error.key}' {error}. Correct that, or save the scene again.") from None
    return [body.but(looks=tuple(looks[at])) if at in looks else body for at, body in enumerate(bodies)]
