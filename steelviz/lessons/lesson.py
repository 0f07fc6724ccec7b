"""`Lesson`, the one object that a lesson's file talks to."""

import contextlib
import functools
import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from numpy.typing import ArrayLike, NDArray

from steelviz.console import escape_what_stdout_lacks
from steelviz.course.catalog import LessonFile, recording_of
from steelviz.course.topics import checked_symptoms
from steelviz.lessons.claims import Claim, Measure
from steelviz.lessons.plan import OwnLoop, Plan, Recipe
from steelviz.lessons.questions import Exploration, Question
from steelviz.notebook.display import show, show_report
from steelviz.notebook.kernel import display, in_notebook
from steelviz.notebook.lab_runs import LabRuns
from steelviz.notebook.reports import Reportable
from steelviz_replay.command_line import own_arguments, script_parser
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.files import check_writable
from steelviz_replay.opening import Opening
from steelviz_replay.provenance import running_script
from steelviz_replay.summary import report
from steelviz_solver.core.errors import MissingEngineError
from steelviz_solver.replay_export.metrics import Metric
from steelviz_solver.replay_export.variants import DEFAULT_FPS
from steelviz_solver.runtime.requests import SceneLike, parameters_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Controller, Rerunner

# Set while steelviz runs a lesson's file only to learn what it declares.
_collected_plans: ContextVar[list[Plan] | None] = ContextVar("_collected_plans", default=None)


class Lesson:
    """Variants of one scene, the metrics to chart, and the claims that the text makes about them.

    Args:
        symptoms: What the lesson treats, as `steelviz list --symptom` takes them.
        layers, speed, overlay: How the player opens, as for `steelviz.show`.
        repeatable_until: The time after which the motion is chaotic, and so differs between CPUs.
    """

    def __init__(
        self,
        scene: SceneLike,
        *,
        seconds: float,
        fps: float = DEFAULT_FPS,
        symptoms: Sequence[str] = (),
        layers: Sequence[str] | None = None,
        speed: float | None = None,
        overlay: bool | None = None,
        repeatable_until: float | None = None,
    ) -> None:
        checked_symptoms(symptoms)  # The catalog reads them from the source, without running it.
        self._plan = Plan(scene, seconds, fps, Opening().but(layers, speed, overlay), repeatable_until)
        self._questions: dict[str, Question] = {}  # Those that wait for their sliders.
        collected = _collected_plans.get()
        self._only_declares = collected is not None
        if collected is not None:
            collected.append(self._plan)

    def metric(
        self,
        name: str,
        unit: str,
        measure: Callable[[Run], ArrayLike],
        *,
        analytic: Callable[[Run], ArrayLike] | float | None = None,
    ) -> Callable[[Run], NDArray[Any]]:
        """Chart `measure(run)`, one number for each of `run.time`. Returns the same function, for claims to use.

        `analytic` is drawn dashed: a number, or a function that gives one number or a series, with NaN for gaps.
        """
        self._plan.metrics[name] = Metric(name, unit, measure, analytic)
        return self._plan.metrics[name].series

    def variant(self, label: str, loop: OwnLoop | None = None, /, **values: Any) -> None:
        """Add a run to show, with keywords for `simulate`: settings, scene arguments, `seconds` or `controller`.

        In their place, `loop(device)` may step by itself, and return a run or a replay of one variant.
        """
        self._plan.variants[label] = _recipe(loop, values)

    def experiment(self, label: str, loop: OwnLoop | None = None, /, **values: Any) -> None:
        """Add a run that the text speaks of and the claims measure, but that is not shown."""
        self._plan.experiments[label] = _recipe(loop, values)

    def claim(
        self,
        phrase: str,
        measure: Measure,
        *,
        theory: float | None = None,
        rel: float | None = None,
        why: str | None = None,
        equals: float | None = None,
        below: float | None = None,
        above: float | None = None,
    ) -> None:
        """Claim that the one number in `phrase`, a quote from the text, is `measure(runs)`.

        The measured value, and `theory` if given, must round to the written one, or with `rel` lie within that
        share of it. More than 5% needs a reason, `why`. After "under", "less than", "fewer than", "at most",
        "within", "over", "more than" or "at least", the number is a bound.

        The number may be a word, such as "never", "half" or "four". For other words, such as "stays put", say
        what they mean with `equals`, `below` or `above`.
        """
        theory = None if theory is None else float(theory)
        self._plan.claims[phrase] = Claim(phrase, measure, rel, theory, why, equals, below, above)

    def show(self) -> None:
        """Run the variants. A notebook plays them; a script prints them, and takes --record and --device."""
        if self._is_live():
            try:
                with _without_logged_notes():
                    show(self._plan.record())
            except MissingEngineError as error:
                if (recording := recording_of(list(self._plan.variants))) is None:
                    raise
                print(f"This is the lesson's recording, and not a new run. {error}")
                show(recording)
        elif not self._only_declares:
            escape_what_stdout_lacks()
            arguments = script_parser().parse_args(own_arguments())
            try:
                if arguments.record:
                    check_writable(arguments.record)
                report(self._plan.record(script=running_script(), device=arguments.device), arguments.record)
            except SteelvizError as error:
                print(error, file=sys.stderr)
                sys.exit(2)

    def question(
        self, text: str, /, *tries: Mapping[str, Any], chart: str | None = None, same: bool = False, **values: Any
    ) -> None:
        """Say which values of the sliders answer a question of the text, before the `explore` that has them.

        Args:
            text: A quote from the question, with backticks for code. A click on the question sets the sliders.
            tries: The values for each run, if the answer compares several. `values` are common to them.
            chart: The metric that shows the answer. The default is the first.
            same: The answer is that the chart stays as it was.
        """
        charted = [metric.name for metric in self._plan.charted]
        if chart is not None and chart not in charted:
            raise SteelvizError(
                f"There is no metric {shown(chart)}.{did_you_mean(chart, charted)} There are {', '.join(charted)}."
            )
        if not all(isinstance(each, Mapping) for each in tries):
            raise SteelvizError('After its text, a question takes keywords, or a dict for each run: {"dt": 0.01}.')
        self._questions[text] = Question(text, [{**values, **each} for each in tries or [{}]], chart, same)

    def explore(
        self,
        *keys: str,
        seconds: float | None = None,
        controller: Controller | None = None,
        engine: str = "steel",
        **values: Any,
    ) -> None:
        """In a notebook, show live sliders, and a button for each question since the last `explore`.

        The arguments are those of `steelviz.explore`. `start_at={key: value}` says where sliders start.
        """
        plan = self._plan
        starts = {} if "start_at" in parameters_of(plan.scene) else values.pop("start_at", {})
        rerunner = functools.partial(Rerunner, plan.scene, seconds or plan.seconds, controller, engine, None)
        exploration = Exploration(keys, values, rerunner, starts, list(self._questions.values()))
        self._questions.clear()
        if self._only_declares:
            plan.explorations.append(exploration)
        elif self._is_live():
            from steelviz.notebook.lab import Lab

            runs = LabRuns(plan.charted, plan.fps, plan.opening.but(None, None, False))
            presets = exploration.presets(plan.charted[0].name)
            with _told_if_an_engine_is_missing():
                display(Lab(rerunner(), runs, exploration.keys, values, presets=presets, starts=starts))

    def report(self, make: Callable[[], Reportable]) -> None:
        """In a notebook and on the site, show what `make` returns.

        That is a diagnosis, a sweep, a tuning, a crosscheck, a fit, a run, a replay, or plain text.
        """
        if self._only_declares:
            self._plan.reports.append(make)
        elif self._is_live():
            with _told_if_an_engine_is_missing(), _without_logged_notes():
                show_report(make())

    def check(self) -> None:
        """In a notebook, measure the claims and print how each fares."""
        if self._is_live():
            with _told_if_an_engine_is_missing(), _without_logged_notes():
                print(*self._plan.check(text=None), sep="\n")

    def _is_live(self) -> bool:
        return in_notebook() and not self._only_declares


def plan_of(lesson: LessonFile) -> Plan:
    """Run a lesson's file for what it declares. Nothing is simulated."""
    try:
        code = compile(lesson.source, lesson.path, "exec")
    except SyntaxError as error:
        raise SteelvizError(f"{lesson.path} is not valid Python. Correct line {error.lineno}: {error.msg}.") from None
    plans: list[Plan] = []
    token = _collected_plans.set(plans)
    try:
        exec(code, {"__name__": "lesson", "__file__": str(lesson.path)})
    finally:
        _collected_plans.reset(token)
    if len(plans) != 1:
        raise SteelvizError(f"{lesson.path} makes {len(plans)} lessons. It must call sv.Lesson(...) once.")
    return plans[0]


@contextlib.contextmanager
def _told_if_an_engine_is_missing() -> Iterator[None]:
    """So that the rest of the notebook still runs."""
    try:
        yield
    except MissingEngineError as error:
        print(error)


@contextlib.contextmanager
def _without_logged_notes() -> Iterator[None]:
    """They stand under the player. Logged as well, they are a red box that looks like an error."""
    log = logging.getLogger("steelviz")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def _recipe(loop: OwnLoop | None, values: dict[str, Any]) -> Recipe:
    if loop is not None and (values or not callable(loop)):
        raise SteelvizError("After its label, a run takes either keywords or one function that steps by itself.")
    return loop or values
