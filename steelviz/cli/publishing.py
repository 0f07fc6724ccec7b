"""Commands that make pages."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from steelviz.cli.options import announce, check_outputs
from steelviz.exporting import export as export_replay
from steelviz.pictures.camera import CameraChoice
from steelviz.player.browser import open_in_browser
from steelviz.player.embed import html_page
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import check_writable, expanded, write_atomically
from steelviz_replay.reader import load
from steelviz_replay.worlds import opened_on

OneWorld = Annotated[str | None, typer.Option(metavar="N", help="Show only this world, or with `all` every one.")]


def _world(typed: str | None) -> Any:
    try:
        return typed and int(typed)
    except ValueError:
        return str(typed).lower()


def view(
    replay: Annotated[Path, typer.Argument(metavar="REPLAY.json", help="A replay: ours, Steel's or Newton's.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PAGE.html", help="Only write the page, here.")
    ] = None,
    world: OneWorld = None,
) -> None:
    """Play a replay in the browser, as one HTML file that needs no network."""
    check_outputs([replay], [output])
    loaded = opened_on(load(replay), world=_world(world))
    if output is None:
        open_in_browser(loaded, replay.name)
    else:
        announce(write_atomically(output, html_page(loaded, replay.name)))


def export(
    replay: Annotated[Path, typer.Argument(metavar="REPLAY.json", help="A replay: ours, Steel's or Newton's.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A name that ends in .csv, .png, .mp4, .gif or .html.")],
    time: Annotated[float | None, typer.Option(help="Of a still, or at which a page opens, in seconds.")] = None,
    width: Annotated[int | None, typer.Option(help="Of a still or a video, in pixels.")] = None,
    speed: Annotated[float | None, typer.Option(help="Of a video or a page, from 0.02 to 4.")] = None,
    overlay: Annotated[bool | None, typer.Option(help="All variants in one view.")] = None,
    world: OneWorld = None,
    camera: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VIEW|KEY=VALUE",
            help="front, side, back or top. Or azimuth=30, elevation=10, zoom=2, position=X,Y,Z, target=X,Y,Z or "
            "target=BODY; repeat it for more.",
        ),
    ] = None,
) -> None:
    """Write a replay's metrics as CSV, or its motion as a still or a video. It needs no browser."""
    options: dict[str, Any] = {"time": time, "width": width, "speed": speed, "overlay": overlay}
    announce(export_replay(replay, output, **options, world=_world(world), camera=_camera(camera)))


def _camera(typed: list[str] | None) -> CameraChoice:
    if not typed or (len(typed) == 1 and "=" not in typed[0]):
        return typed[0] if typed else None
    choice: dict[str, Any] = {}
    for each in typed:
        key, has_value, text = (part.strip() for part in each.partition("="))
        if not has_value:
            raise SteelvizError(
                f"--camera {each} cannot be combined with others. Give azimuth= and elevation= instead."
            )
        try:
            numbers = [float(part) for part in text.strip("()[]").split(",")]
            choice[key.lower()] = numbers if len(numbers) > 1 else text if key.lower() == "target" else numbers[0]
        except ValueError:
            choice[key.lower()] = text
    return choice


def site(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to put the site.")],
    replays: Annotated[
        Path | None, typer.Argument(metavar="[REPLAYS]", help="A folder of your replays, to build a gallery of those.")
    ] = None,
    no_grids: Annotated[
        bool, typer.Option("--no-grids", help="Leave out the sliders, and build from the recordings alone.")
    ] = False,
) -> None:
    """Build the course and the manual as a static site, or a gallery of your own replays."""
    if not expanded(output).is_file():  # The build has its own words for that.
        check_writable(output / "index.html")
    from steelviz.site.build import build_site

    group: Any = context.find_root().command
    for path in build_site(
        expanded(output), group.commands, replays=replays and expanded(replays), with_grids=not no_grids
    ):
        print(f"Kept your own {path}. Delete it to get the site's.", file=sys.stderr)
    print(f"Built the site. Open {output / 'index.html'}", file=sys.stderr)
