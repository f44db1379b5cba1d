"""The engine: it simulates runs, records their statistics, and can trace any one of them.

Start with `driver`, the one loop that every simulation runs, and with `contract`, the structs that
it shares with the kernels that it calls.

Runs are grouped at three levels. A *block* is eight runs, one in each lane of a vector. A *tile* is
up to 16 blocks that take their steps together, while they stay in the processor's cache. A *strip*
is the range of runs that one thread or cluster worker is given.

From an experiment to its results:
    parts, lineup: work out the memory and the kernels of a testbed and its agents.
    simulation, pacer, cohort: decide what to simulate next, and collect the results.
    jobs, pools: hand strips to threads or to a cluster.
    driver, *_kernel, scoring, ending, sums: the compiled code.
    hosts, *_host: let users' plain Python classes take the place of a kernel.
    tracer, tape, records: simulate one run again, and keep its state at each step.
    forced, log_rows: replace the agent's choice with a given arm, or match it to a log.

An agent with no testbed, whose rewards come from outside:
    outside, solo: set it up, and advance its one run by a choice or a reward at a time.
    learner*, observations, redrawing: the `Learner` class, its input and its probabilities.
    likelihood: how likely an agent was to make recorded choices.
"""
