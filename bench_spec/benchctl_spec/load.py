"""A YAML file to a validated spec. Nothing that a spec names is imported or run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchctl_spec import keys
from benchctl_spec.benchmarks import Entry, read_name, read_targets
from benchctl_spec.cases import missing_file
from benchctl_spec.compose import compose
from benchctl_spec.errors import SpecProblems, suggest
from benchctl_spec.kinds import Text
from benchctl_spec.nodes import List, Map
from benchctl_spec.overrides import Override, parse_override
from benchctl_spec.project import read_project
from benchctl_spec.resolved import ScenarioShape, Spec
from benchctl_spec.settings import MAX_CASES
from benchctl_spec.source import Source, read_source


@dataclass(frozen=True)
class Header:
    """What a spec says of itself, which can be read before its plugins are loaded."""

    name: str
    description: str
    #: Absolute paths of the Python files to load before the spec is.
    plugins: tuple[Path, ...]


def read_header(path: Path | str) -> Header:
    """Reads a spec's header. Faults elsewhere are left for `load_spec`."""
    top = _open(read_source(Path(path)), SpecProblems())
    top.problems = SpecProblems()
    header = _header(top, Path(path))
    top.problems.check()
    return header


def load_spec(
    path: Path | str,
    scenarios: Mapping[str, ScenarioShape],
    *,
    quick: bool = False,
    overrides: Sequence[str] = (),
    ignore_unmatched: bool = False,
    compares_revisions: bool = False,
    text: str | None = None,
) -> Spec:
    """Validates a spec and expands its cases, or raises a SpecError with all that is wrong.

    Given its `text`, no file is read, and `path` says only where it would be.
    """
    path, problems = Path(path), SpecProblems()
    top = _open(read_source(path) if text is None else Source(path.name, text), problems)
    header = _header(top, path)
    parsed = list(filter(None, (parse_override(text, problems) for text in overrides)))
    entries = _entries(top, scenarios, parsed)
    known = [entry.settings for entry in entries if entry.settings]
    complete = bool(entries) and len(known) == len(entries)
    roles = list(dict.fromkeys(role for settings in known for role in settings.scenario.roles))
    targets = read_targets(top.mapping("targets"), roles if complete else None, problems)
    project = read_project(top, path.parent)
    revisions = compares_revisions or project is not None
    benchmarks = [
        entry.resolve(path.parent, targets, quick=quick, revisions=revisions) for entry in entries
    ]
    matched = [o for o in parsed if any(o in settings.matched for settings in known)]
    for override in parsed:
        if override not in matched and complete and not ignore_unmatched:
            problems.add(override.key, _unmatched(override, entries))
    problems.check()
    return Spec(
        name=header.name,
        description=header.description,
        path=path,
        text=top.node.source.text,
        overrides=tuple(override.text for override in matched),
        benchmarks=tuple(benchmark for benchmark in benchmarks if benchmark),
        project=project,
        names_checkout=any(settings.names_checkout for settings in known),
    )


def _open(source: Source, problems: SpecProblems) -> keys.KeyedMap:
    root = compose(source, problems)
    if not isinstance(root, Map):
        message = "a spec is a mapping with a `benchmarks` list; `benchctl new spec` writes one"
        problems.add(root, message)
        problems.check()
    return keys.KeyedMap(root, "a spec", keys.SPEC, problems)


def _header(top: keys.KeyedMap, path: Path) -> Header:
    plugins = []
    for node in top.items("plugins"):
        if (file := Text().read(node, "plugins", top.problems)) is None:
            continue
        if not file.endswith(".py"):
            top.problems.add(node, f"plugins: expected a .py file, found '{file}'")
        elif message := missing_file(path.parent, file):
            top.problems.add(node, message)
        else:
            plugins.append((path.parent / file).resolve())
    return Header(read_name(top) or path.stem, top.text("description"), tuple(plugins))


def _entries(
    top: keys.KeyedMap, scenarios: Mapping[str, ScenarioShape], overrides: Sequence[Override]
) -> list[Entry]:
    top.require("benchmarks", "list what to measure under it")
    listed = top.values.get("benchmarks")
    if isinstance(listed, List) and not listed.items:
        top.problems.add(listed, "benchmarks: the list is empty; add at least one")
    entries = [Entry(node, scenarios, overrides, top.problems) for node in top.items("benchmarks")]
    _check_size(entries, top.problems)
    _check_names(entries, top.problems)
    return entries


def _check_names(entries: list[Entry], problems: SpecProblems) -> None:
    seen = set()
    for entry in entries:
        if entry.name and entry.name in seen:
            place = entry.section.values.get("name", entry.section.node)
            problems.add(place, f"two benchmarks are named '{entry.name}'; give each its own name")
        seen.add(entry.name)


def _check_size(entries: list[Entry], problems: SpecProblems) -> None:
    total = 0
    for entry in entries:
        if entry.settings:
            total += max(entry.settings.full.size, entry.settings.quick.size)
        if total > MAX_CASES:
            count = f"{total:,}" if total < 10**15 else "far more"
            message = f"a spec may have at most {MAX_CASES:,} cases, and this sweep makes {count}"
            problems.add(entry.section.place("sweep"), message + "; sweep fewer values")
            problems.check()


def _unmatched(override: Override, entries: list[Entry]) -> str:
    name, benchmark = override.key.text, override.benchmark
    if benchmark is not None:
        names = [entry.name for entry in entries]
        if benchmark not in names:
            return f"no benchmark is named '{benchmark}'; {suggest(benchmark, names)}"
        entries = [entry for entry in entries if entry.name == benchmark]
    known = dict.fromkeys(key for e in entries if e.settings for key in e.settings.kinds)
    hint = "use --repeats" if name == "repeats" else suggest(name, known)
    who = f"'{benchmark}' has no" if benchmark else "no benchmark has the"
    return f"{who} parameter '{name}'; {hint}"
