"""The tables of the engines' settings, as Markdown, from their declarations and the rules that translate them."""

from collections.abc import Iterable

from steelviz.site.assets import table
from steelviz_solver.engines.registry import ENGINES, runnable_engines
from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import SharedSettings
from steelviz_solver.translation.applying import reason_for
from steelviz_solver.translation.rules import Dialect, Direction, Rule


def engine_tables() -> str:
    """Steel's keys beside their counterparts, and then each engine's own keys and its rules in both directions."""
    dialects = [engine.translation for engine in ENGINES.values() if engine.translation]
    targets = {each.settings.title: each.from_steel for each in dialects if each.from_steel}
    rows = [[_code([key]), *(_counterpart(key, each) for each in targets.values())] for key in Settings.declarations()]
    blocks = ["## Side by side", table(["Steel", *targets], [row for row in rows if any(row[1:])])]
    for dialect in dialects:
        blocks += [f"## {dialect.settings.title}", *filter(None, [dialect.caveat]), *_sections(dialect)]
    return "\n\n".join(blocks) + "\n"


def _counterpart(key: str, direction: Direction) -> str:
    for rule in direction.rules:
        if key in rule.reads and rule.writes:
            return ("≈ " if rule.limits and not rule.exact_when else "") + _code(rule.writes)
    return ""


def _sections(dialect: Dialect) -> Iterable[str]:
    kind = dialect.settings
    own = {key: each for key, each in kind.declarations().items() if key not in SharedSettings.declarations()}
    if kind.engine in runnable_engines():
        rows = [[_code([key]), _default(each.default, each.unit), each.means] for key, each in own.items()]
        yield from (f"### {kind.title}'s settings", table(["Key", "Default", "Means"], rows))
    heading = ["Key", "Becomes", "How", "Limits"]
    if dialect.from_steel:
        lost = dict(dialect.from_steel.reasons)
        yield from (f"### From Steel to {kind.title}", table(heading, _rows(dialect.from_steel, lost)))
    read = {key for rule in dialect.to_steel.rules for key in rule.reads}
    lost = {key: reason_for(key, dialect.to_steel) for key in own if key not in read} | dict(kind.unavailable)
    yield from (f"### From {kind.title} to Steel", table(heading, _rows(dialect.to_steel, lost)))


def _rows(direction: Direction, lost: dict[str, str]) -> list[list[str]]:
    rows = [[_code(rule.reads), _code(rule.writes), rule.formula, _limits(rule)] for rule in direction.rules]
    for reason in dict.fromkeys(lost.values()):
        rows.append([_code([key for key in lost if lost[key] == reason]), "", "no counterpart", reason])
    return rows


def _limits(rule: Rule) -> str:
    if rule.limits is None:
        return "Exact."
    return f"{'Exact for some values.' if rule.exact_when else 'Approximate.'} {rule.limits}"


def _default(value: object, unit: str | None) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value).lower()
    return text if unit in (None, "1") else f"{text} {unit}"


def _code(keys: Iterable[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)
