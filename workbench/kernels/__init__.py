"""The operations that rules are written with, and the compiler that turns them into machine code.

A *rule* is a plain Python function of an agent, a testbed or a stopping rule. It reads as if it
handled one run, but each of its values holds eight runs, one in each *lane* of a vector register. A
*kernel* is a compiled function that loops over runs and calls rules.

To write a rule, read `lanes` (arithmetic), `streams` (randomness), `maths` and `samplers`. `layout`
says where a rule's fields are in memory, and `memory` lets a kernel reach them.

To compile one, `compiler` takes its `fingerprint` and looks in the `cache`. If the code is not
there, `translate` has numba make LLVM code, with the types of the `*_types` modules, and `machine`
optimises it for one of the `processors` and loads it. Every operation also has a NumPy body, so a
rule can run `uncompiled`.
"""
