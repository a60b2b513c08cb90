"""What a run stores: its plan, trials, record and result, and the events that it emits."""
