"""Times a kernel of the firmware."""

from __future__ import annotations

from benchctl_plugins.shared.devices.measure.connecting import connect
from benchctl_plugins.shared.devices.measure.costs import Costs
from benchctl_worker import Failure, Trial, fill


def measure(trial: Trial) -> None:
    params = trial.params
    kernel, arguments = params["kernel"], fill(params["args"], params)
    with connect(trial) as client:
        costs = Costs(trial, client)
        if params["expect"] is not None:
            result = client.run(kernel, 1, arguments).result
            if result != params["expect"]:
                raise Failure(
                    f"One call of {kernel} returned {result}, not {params['expect']}.",
                    "Correct the kernel, or `expect`.",
                )
        counts = [batch.cost / batch.calls for batch in costs.batches(kernel, arguments)]
    costs.record_times("time", counts)
    costs.record_counts(counts)
    if params["rate"]:
        costs.record_times("cpu", counts, params["rate"])
