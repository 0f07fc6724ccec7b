"""A CSV file over time, as people and spreadsheets save it."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from unicodedata import normalize

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike, read_text
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import MAX_LOG_MEGABYTES

_TIME_NAMES = ("time", "t", "timestamp", "time_stamp", "stamp", "seconds", "elapsed", "elapsed_time", "sim_time")
_SECONDS = {"": 1.0, "s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_LINES_TO_THE_HEADER = 100
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")  # A spreadsheet's errors, such as #REF!, start the same way.
_WITH_UNIT = re.compile(r"(.*?)[(\[]([^()\[\]]*)[)\]]")


@dataclass(frozen=True)
class Heading:
    text: str
    name: str
    unit: str  # In lower case; empty if there is none.


@dataclass(frozen=True)
class Table:
    """The rows under the header, as text. Only the columns that are asked for have to hold numbers."""

    path: str
    headings: list[Heading]
    time_column: int
    lines: list[int]
    rows: list[list[str]]
    notes: list[str]

    def numbers(self, column: int) -> Array:
        """NaN stands for an empty cell."""
        cells = [row[column] for row in self.rows]
        with_comma = next((at for at, cell in enumerate(cells) if "," in cell), None)
        if with_comma is not None and any("." in cell for cell in cells):
            raise self.fault(with_comma, column, "has a comma, in a column with decimal points. Use one or the other")
        numbers = [_number(cell) for cell in cells]
        if None in numbers:
            raise self.fault(numbers.index(None), column, "is not a finite number. Correct it, or delete the row")
        return np.array(numbers, dtype=float)

    def times(self) -> Array:
        """In seconds, on the log's own clock."""
        column, heading = self.time_column, self.headings[self.time_column]
        if ":" in self.rows[0][column]:
            return np.array([self._moment(row) for row in range(len(self.rows))])
        if heading.unit not in _SECONDS:
            raise SteelvizError(f"{self.path}: the unit of {shown(heading.text)} must be s, ms, us or ns.")
        times = self.numbers(column) * _SECONDS[heading.unit]
        if np.isnan(times).any():
            raise self.fault(int(np.isnan(times).argmax()), column, "is no time. Give the row one, or delete it")
        return times

    def fault(self, row: int, column: int, what: str) -> SteelvizError:
        cell, heading = shown(self.rows[row][column]), shown(self.headings[column].text)
        return SteelvizError(f"{self.path}, line {self.lines[row]}: {cell} under {heading} {what}.")

    def _moment(self, row: int) -> float:
        cell = self.rows[row][self.time_column]
        try:
            moment = datetime.fromisoformat(cell if "-" in cell[:5] else f"1970-01-01 {cell}")
        except ValueError:
            raise self.fault(row, self.time_column, "is no time. Use seconds, or 2025-03-01 14:30:00.250") from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def read_table(path: PathLike) -> Table:
    text = read_text(path, max_megabytes=MAX_LOG_MEGABYTES)
    try:
        delimiter, header_line, headings, time_column = _header(text, str(path))
        body = [
            (line, cells)
            for line, cells in _rows(text, delimiter)
            if line > header_line and not _COMMENT.match(cells[0])
        ]
    except csv.Error as error:
        raise SteelvizError(f"{path} cannot be read as CSV: {error}. Look for a stray quotation mark.") from None
    if body and (units := _units(body[0][1], time_column)):
        units += [""] * len(headings)
        headings = [Heading(each.text, each.name, each.unit or units[at]) for at, each in enumerate(headings)]
        body = body[1:]
    width, notes = max(at for at, heading in enumerate(headings) if heading.text) + 1, []
    names = [heading.text for heading in headings[:width]]
    body = [(line, cells) for line, cells in body if cells[:width] != names]  # Pasted pieces repeat the header.
    if body and len(body[-1][1]) < width:
        notes.append(f"The log's last line, {body.pop()[0]}, is no whole row, and was left out.")
    for line, cells in body:
        if len(cells) < width or any(cells[len(headings) :]):
            commas = delimiter == "," and len(cells) > width
            advice = "With decimal commas, put semicolons between the cells." if commas else "Correct or delete it."
            raise SteelvizError(f"{path}, line {line} has {len(cells)} cell(s), and the header has {width}. {advice}")
    if not body:
        raise SteelvizError(f"{path} has no rows under its header.")
    return Table(str(path), headings[:width], time_column, [line for line, _ in body], [row for _, row in body], notes)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, with their lines' numbers."""
    lines = (line.strip() if delimiter == " " else line for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _header(text: str, path: str) -> tuple[str, int, list[Heading], int]:
    """The last row above the numbers that names the time and something else: a title may speak of time too."""
    for delimiter in ",;\t| ":
        found = None
        for line, cells in itertools.islice(_rows(text, delimiter), _LINES_TO_THE_HEADER):
            if found and cells[found[3] :] and re.match(r"[-+.,]?\d", cells[found[3]]):
                break
            first = cells[0].lstrip("#% ")  # NumPy writes a header as a comment.
            is_only_a_mark = delimiter == " " and not first
            headings = [_heading(cell) for cell in [first, *cells[1:]][is_only_a_mark:]]
            names = [heading.name.casefold().replace(" ", "_") for heading in headings]
            times = [names.index(name) for name in _TIME_NAMES if name in names]
            if times and sum(map(bool, names)) > 1 and not (found and _units(cells, found[3])):
                found = delimiter, line, headings, times[0]
        else:
            found = found if found and found[1] == line else None  # Only a header, with no rows.
        if found:
            return found
    raise SteelvizError(
        f"{path} has no header: a row above the numbers that names a column 'time' and the others by joint, such as "
        f"time,shoulder,elbow. It starts with {shown(text.lstrip()[:70].partition(chr(10))[0])}."
    )


def _heading(cell: str) -> Heading:
    text = normalize("NFKC", cell)
    if (match := _WITH_UNIT.fullmatch(text[:300])) and not match[2].isdecimal():
        return Heading(cell, match[1].strip(" _"), match[2].strip().casefold())
    name, _, unit = text.replace(" ", "_").rpartition("_")
    if name and unit.casefold() in (*filter(None, _SECONDS), "rad", "deg", "mm", "nm"):
        return Heading(cell, name, unit.casefold())
    return Heading(cell, text, "")


def _units(cells: list[str], time_column: int) -> list[str]:
    """Of a row of units under the header; none for any other row."""
    units = [normalize("NFKC", cell).strip("()[]- ").casefold() for cell in cells]
    is_of_units = units[time_column:] and units[time_column] in _SECONDS
    return units if is_of_units and not any(map(str.isdigit, "".join(cells))) else []


def _number(cell: str) -> float | None:
    if cell.casefold() in _MISSING:
        return math.nan
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if abs(number) < 1e30 else None
