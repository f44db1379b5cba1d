"""The vocabulary that rules are written in, and the compiler that turns them into machine code."""
