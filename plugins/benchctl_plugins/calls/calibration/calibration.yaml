name: calibration
description: A function against an exact copy of itself.

benchmarks:
  - name: same
    scenario: python.call
    params: {setup: "workload.py:numbers"}
    arms:
      original: {call: "workload.py:total"}
      copy: {call: "workload.py:total_copy"}
