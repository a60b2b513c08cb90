"""The timing engine, for short operations."""

#: The sender of the requests by which the controller gives turns to arms in several processes.
INTERLEAVER = ":interleaver"
#: The request that ends a trial early, in a worker that is to stay for the next.
ABANDON = "abandon"
