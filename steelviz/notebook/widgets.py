"""The lab's own front ends."""

import anywidget
import ipywidgets
import traitlets

from steelviz.player.embed import bundle

_carriers: list[ipywidgets.Label] = []


def _carrier() -> str:
    """anywidget sends a module again for every instance, so the player lies in one widget that is never shown."""
    if not _carriers or _carriers[0].comm is None:
        _carriers[:] = [ipywidgets.Label(bundle("player.gz.txt"))]
    return str(_carriers[0].model_id)


class PlayerWidget(anywidget.AnyWidget):
    _esm = bundle("notebook.js") + "\nexport default steelvizNotebook.widget;"
    carrier = traitlets.Unicode().tag(sync=True)
    content = traitlets.Unicode().tag(sync=True)  # JSON: {replay, progress}

    def __init__(self, content: str) -> None:
        super().__init__(content=content, carrier=_carrier())


class CodeWidget(anywidget.AnyWidget):
    _esm = bundle("code.js") + "\nexport default { render: steelvizCode.render };"
    code = traitlets.Unicode().tag(sync=True)  # Empty until it has been written.
    is_open = traitlets.Bool().tag(sync=True)
