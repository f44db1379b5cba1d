"""The horizon that a Python agent gets from a learner that was made without `steps`."""

from typing import NoReturn

from workbench.base.declare import InputError


class UnknownHorizon:
    """Takes the place of a number. An agent may keep it, but any use of it is an error."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise InputError("it uses the horizon, so give the learner steps=, the number of choices")

    __index__ = __int__ = __float__ = __bool__ = __array__ = __round__ = __neg__ = _refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _refuse
