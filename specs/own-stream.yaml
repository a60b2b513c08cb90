name: own-stream
description: Does an LSL stream of your own keep its rate, and do its samples arrive?

benchmarks:
  - name: stream
    scenario: lsl.listen
    params:
      stream: Example
      start: own/outlet.py      # leave this out for a stream that is running, and add `peer`
      duration: 4 s
    labels: {rate_error: rate error, age: age on arrival}
    headline: [{metric: loss}, {metric: rate_error}, {metric: age}]
    repeats: 5
    budgets:
      - {metric: loss, max: 2%}
      - {metric: rate_error, max: 0.2%}
    quick: {params: {duration: 2 s}, repeats: 2}
