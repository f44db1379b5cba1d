"""The one recipe for the three installers: a whole Python, with the app and libraries as wheels.

`runtime` makes that Python for one of the `systems`. It trims Qt with `qt_parts`, gathers the
`notices`, and runs `ready_kernels`. Then `windows`, `linux` or `mac` packs it into one file.
"""
