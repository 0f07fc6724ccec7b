"""A scene's cloth, rods and liquids in words: which solver moves each, and what feels what."""

from steelviz_solver.spec import lattices
from steelviz_solver.spec.accuracy import LIQUID
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.deformable_data import Cloth, Deformable, Pour, Rod, SoftBody
from steelviz_solver.spec.measures import mass_of


def deformable_lines(contents: Contents) -> list[str]:
    rods = [f"{rod.name}: {_rod_words(contents, rod)}" for rod in contents.rods.values()]
    return rods + [f"{each.name}: {_words(contents, each)}" for each in contents.deformables.values()]


def coupling_lines(contents: Contents) -> list[str]:
    lines = {
        "Rods and rigid bodies: two-way.": contents.rods,
        "Cloth or soft bodies, and free rigid bodies: two-way.": contents.elastics(),
        "Cloth or soft bodies, and rods or jointed bodies: one-way. Those push them, and do not feel them.": (
            contents.elastics() and contents.joints
        ),
        "Liquid and rigid bodies: one-way. Bodies push the liquid, and feel neither its weight nor its buoyancy.": (
            contents.liquids()
        ),
    }
    return [line for line, applies in lines.items() if applies]


def _rod_words(contents: Contents, rod: Rod) -> str:
    segments = [contents.bodies[name] for name in rod.bodies]
    length, mass = sum(2 * body.geoms[0].size[1] for body in segments), sum(map(mass_of, segments))
    held = {None: "", "both": ", clamped at both ends"}.get(rod.clamp, f", clamped at its {rod.clamp}")
    return f"rod of {rod.segments} segments, {length:.4g} m, {mass:.4g} kg{held}; SolverSteel"


def _words(contents: Contents, thing: Deformable) -> str:
    mass, spacing = f"{lattices.mass_of(thing):.4g} kg", LIQUID[contents.liquid_accuracy].spacing
    if isinstance(thing, Cloth):
        pins = f", pinned at {', '.join(thing.pinned)}" if thing.pinned else ""
        traits = f"{mass}{pins}{'' if thing.self_contact else ', passes through itself'}"
        across, along = thing.cells
        return f"cloth of {across} × {along} cells, {traits}; SolverVBD, {contents.cloth_accuracy} accuracy"
    if isinstance(thing, SoftBody):
        return f"soft {thing.shape}, {mass}, Young's modulus {thing.material.youngs_modulus:g} Pa; SolverVBD"
    lasts = f" over {thing.volume / thing.rate:.3g} s" if isinstance(thing, Pour) else ""
    amount = f"{thing.kind} of {1e6 * lattices.volume_of(thing):.4g} ml{lasts}"
    return f"{amount}, particles {1000 * spacing:.2g} mm apart; SolverImplicitMPM, {contents.liquid_accuracy} accuracy"
