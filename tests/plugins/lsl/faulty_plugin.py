from benchctl import hookimpl
from benchctl_plugins.lsl.scenario import Stream, StreamParams


class FaultyParams(StreamParams):
    fault: str = ""


class FaultyStream(Stream):
    name = "faulty"
    params = FaultyParams
    module = "faulty_measure"


@hookimpl
def benchctl_scenarios():
    return [FaultyStream()]
