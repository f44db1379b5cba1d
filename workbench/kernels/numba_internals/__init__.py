"""Holds every use of numba's private API, which may change in any release.

The other modules use only `numba`, `numba.types` and `numba.extending`. After an upgrade of numba,
the tests of this folder show which name has changed.

`new_types` teaches numba our types. A user's function goes through all of numba's passes, in
`users_code`. A built-in one takes a short way, in `built_in_code`. Both ways end in `llvm_only`.
"""
