"""An adapter for each harness. `find(trial)` lists its benchmarks, and `serve(suite)` runs them."""
