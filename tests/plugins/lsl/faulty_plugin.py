from benchctl import Duration, hookimpl
from benchctl_plugins.lsl.scenario import LslStream, LslStreamParams


class FaultyParams(LslStreamParams):
    fault: str = ""
    delay: Duration = 0.002


class FaultyStream(LslStream):
    name = "faulty"
    params = FaultyParams
    module = "faulty_measure"

    def borrows(self, params):
        return [*super().borrows(params), LslStream.module]


@hookimpl
def benchctl_scenarios():
    return [FaultyStream()]
