"""Has the firmware run the same C loops."""

from __future__ import annotations

from benchctl_plugins.shared.devices.measure.connecting import connect
from benchctl_plugins.shared.devices.measure.costs import Costs
from benchctl_worker import Trial

from . import known


def measure(trial: Trial) -> None:
    params = trial.params
    key = bytes(params["key_bits"] // 8)
    arguments = {
        "rounds": params["rounds"],
        "size": params["packet"],
        "key_size": len(key),
        "keystream": known.KEYSTREAMS.index(params["keystream"]),
    }
    packets, blocks = known.cycle(params)
    with connect(trial) as (client, _):
        costs = Costs(trial, client)
        known.check_keystream(params, client.keystream(params["rounds"], key, bytes(8)))
        usual = costs.batches("chacha-packet", arguments, packets)
        worst = costs.batches("chacha-worst", arguments)
    known.check_blocks(usual[0].result, usual[0].calls // packets * blocks)
    known.check_blocks(worst[0].result, worst[0].calls * known.worst_blocks(params))

    counts = [batch.cost / batch.calls for batch in usual]
    costs.record_counts(counts)
    costs.record_times("time", counts)
    costs.record_times("cpu", counts, params["packet_rate"])
    costs.record_times("worst_time", [batch.cost / batch.calls for batch in worst])
    costs.record_rates("packets_per_second", counts)
    if not costs.emulated:
        costs.record_rates("throughput", counts, params["packet"])
