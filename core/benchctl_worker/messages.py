"""The headers of the frames that controller, agent and worker exchange.

Only type checkers import this. The controller still checks all that it is sent.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

# Controller to worker


class RepeatContext(TypedDict):
    """What all orders of one repeat have in common. `Trial` explains each field."""

    repeat: int
    first: bool
    seed: int
    session: str
    #: The seconds of each arm's stretch, if this is a sustained repeat.
    stretch: float | None
    #: The seconds of a turn, if arms that have roles take turns.
    turns: float | None
    #: The stretch is sampled, to see where its time goes, and is not scored.
    profile: bool
    #: The seconds after which a trial is to stop early, to keep to the time limit.
    allowance: float | None


#: Run a role's function; time arms alone; time them as the controller says; keep a server up; or
#: list a suite's benchmarks.
Task = Literal["role", "time", "serve", "server", "find"]
#: The name and details of a suite's benchmark.
Upcoming = tuple[str, dict[str, Any]]


class Order(RepeatContext):
    """All that one worker is to do: the first frame that it gets."""

    task: Task
    role: str
    token: str
    #: By arm, its parameters.
    arms: dict[str, dict[str, Any]]
    #: By name, each declared metric's unit and direction.
    metrics: dict[str, tuple[str, str]]
    module: str
    #: By dotted name, where the measuring module and those that it borrows are.
    module_paths: dict[str, str]
    #: Its scenario is a suite, and the worker gets an order for each of these benchmarks later.
    suite: bool
    ahead: list[Upcoming]
    #: The arm names its own interpreter, and these folders in its own PYTHONPATH.
    own_python: bool
    python_path: list[str]
    default_python: str
    folder: str
    cache: str
    #: That of the arms' revision, if the run has revisions.
    checkout: str | None
    device: dict[str, Any] | None
    addresses: dict[str, str]


class Forwarded(TypedDict):
    sender: str
    message: Any


# Worker to controller


class SampleBatch(TypedDict):
    """Its payload is the values, then any weights, as little-endian doubles."""

    type: Literal["samples"]
    arm: str
    metric: str
    weighted: bool
    #: The round that they were taken in, -1 for the sustained stretch, or None.
    turn: int | None
    traits: Mapping[str, Any]
    place: str


RemarkKind = Literal["note", "fact", "library", "caveat", "timing"]


class Remark(TypedDict):
    """What a trial says beside its samples. A library's value is its version."""

    type: RemarkKind
    arm: str
    key: str
    value: Any


class LogText(TypedDict):
    type: Literal["log"]
    text: str
    source: str | None


class Send(TypedDict):
    type: Literal["send"]
    to: str
    message: Any


class Waiting(TypedDict):
    """The worker is in `trial.receive`, and has no other thread."""

    type: Literal["wait"]
    peer: str
    #: How many of the peer's messages had reached it by then.
    received: int
    place: str


class TurnRequest(TypedDict):
    """The role has ended its set-up or its last turn, and waits for the next."""

    type: Literal["turn"]
    enough: bool | None


class PackageOrigin(TypedDict):
    path: str
    checksum: int


class Done(TypedDict):
    type: Literal["done"]
    #: The worker now waits for another order.
    stays: bool
    libraries: dict[str, str]
    packages: dict[str, PackageOrigin]
    #: By path, of every file that was loaded or watched.
    checksums: dict[str, int]


class Raised(TypedDict):
    type: Literal["failed"]
    stays: bool
    #: A suite's benchmark chose not to run.
    skipped: bool
    arm: str | None
    message: str
    #: None unless the error was a `Failure`, whose message is meant for the user.
    remedy: str | None
    #: The module that could not be imported.
    missing: str | None
    details: str


FromWorker = Union[SampleBatch, Remark, LogText, Send, Waiting, TurnRequest, Done, Raised]

# Controller to agent

#: `MODULE.FUNCTION` of `benchctl_worker.agent`.
AgentFunction = Literal[
    "builds.find",
    "builds.make",
    "environments.find",
    "environments.get_ready",
    "environments.make",
    "facts.activity",
    "facts.collect",
    "files.check_out",
    "files.data_folder",
    "files.locate",
    "files.missing",
    "files.prune",
    "files.receive",
    "files.room",
    "links.listen",
    "links.resolve",
    "links.round_trip",
    "links.route",
    "links.survey",
    "venvs.create",
    "venvs.discard",
    "venvs.finish",
    "venvs.forget_all",
    "venvs.interpreter",
    "venvs.pip_install",
    "venvs.survey",
    "venvs.unpack_wheel",
    "venvs.use",
]


class Recipe(TypedDict):
    """All that the controller knows a build to depend on."""

    content: str
    command: str | None
    #: By placeholder, what the command takes from the controller's environment.
    variables: dict[str, str]
    #: The folder of the Python project to make a wheel of, and the interpreter that it is for.
    package: str | None
    python: str
    python_path: list[str]


class Built(TypedDict):
    """A checkout after its build."""

    checkout: str
    wheel: str | None
    python_path: list[str]
    #: The top-level names that it lets Python import.
    modules: list[str]
    packages: list[str]
    requirements: list[str]
    #: By name, the digest of each compiled program and library.
    binaries: dict[str, str]


class Environment(TypedDict):
    """A venv that imports one revision."""

    folder: str
    python: str
    site: str
    #: Of the third-party packages that were installed into it.
    versions: dict[str, str]
    #: The host's PATH, with the venv's programs first.
    path: str


class StepFailed(TypedDict, total=False):
    step: str
    log: str
    timed_out: bool
    #: The position of the build that is at fault.
    build: int | None


class Ping(TypedDict):
    type: Literal["ping"]


class Watch(TypedDict):
    """The agent is to end after so many intervals of silence."""

    type: Literal["watch"]
    interval: float
    misses: int


class Call(TypedDict):
    type: Literal["call"]
    id: int
    function: AgentFunction
    args: Sequence[Any]
    #: The frame's payload is the last argument.
    payload: bool


class Spawn(TypedDict):
    type: Literal["spawn"]
    worker: int
    python: str
    env: dict[str, str]
    #: The next worker will probably be started alike.
    again: bool
    #: Equal for the workers of one run, which are no disturbance to each other.
    run: str | None


class SignalWorker(TypedDict):
    type: Literal["kill", "dump"]
    worker: int


class Relayed(TypedDict):
    """A frame to or from a worker, on its way through the agent."""

    type: Literal["frame"]
    worker: int
    header: Mapping[str, Any]


ToAgent = Union[Ping, Watch, Call, Spawn, SignalWorker, Relayed]

# Agent to controller


class Pong(TypedDict):
    type: Literal["pong"]


class Reply(TypedDict):
    type: Literal["reply"]
    id: int
    value: Any


class Refused(TypedDict):
    type: Literal["refused"]
    id: int
    error: str
    disk_full: bool


class SeenDaemon(TypedDict):
    """A process that had left its worker's process group."""

    name: str
    pid: int
    ended: bool


class Disturbed(TypedDict):
    """What the agent saw beside a worker. It is relayed like a last frame of the worker's own."""

    type: Literal["disturbed"]
    other_run: bool
    daemons: list[SeenDaemon]


class Exited(TypedDict):
    type: Literal["exit"]
    worker: int
    code: int | None
    error: str | None


FromAgent = Union[Pong, Reply, Refused, Relayed, Exited]
