"""Takes built-in functions to LLVM code by a short way, which is about three times as fast.

Only the passes that built-in code needs are run. It has no arrays, lists, `try` or inner functions,
and nothing in it is reference-counted, so its variables' lifetimes do not matter.
"""

import functools
import inspect
import itertools
from collections.abc import Callable
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import (
    analysis,
    bytecode,
    callconv,
    compiler,
    cpu,
    funcdesc,
    interpreter,
    ir_utils,
    lowering,
    ssa,
    targetconfig,
    transforms,
    typed_passes,
    typing,
)
from numba.core.compiler_lock import global_compiler_lock
from numba.core.ir import Return
from numba.core.registry import cpu_target
from numba.core.rewrites import static_getitem, static_raise
from numba.core.typing import templates
from numba.extending import models, register_model

from workbench.kernels.numba_internals.llvm_only import RULE_OPTIONS, LlvmOnlyLibrary
from workbench.kernels.numba_internals.new_types import declare_function, signature

_serial_numbers = itertools.count()


def register(function: FunctionType) -> None:
    """Let compiled code call a built-in function. It is translated once for each signature."""
    parameters = inspect.signature(function)

    @functools.cache
    def signature_or_error(given: tuple[Any, ...]) -> Any:
        try:
            descriptor, library = _lowered(function, given)
        except numba.NumbaError as error:
            return error  # each caller asks several times, and so does each of its callers

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            context.add_linking_libs([library])
            passed = [one for one, kind in zip(values, given, strict=True) if _is_passed(kind)]
            return builder.call(_declared(builder.module, descriptor), passed)

        _target()._defns[function].append(emit, given)
        return signature(descriptor.restype, *given).replace(pysig=parameters)

    class Template(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
            in_order = typing.fold_arguments(
                parameters,
                given,
                named,
                normal_handler=lambda _index, _parameter, kind: kind,
                default_handler=lambda _index, _parameter, value: types.Omitted(value),
                stararg_handler=lambda _index, _parameter, kinds: types.StarArgTuple(kinds),
            )
            found = signature_or_error(tuple(in_order))
            if isinstance(found, Exception):
                raise found
            return found

    templates.infer_global(function, types.Function(Template))


def kernel_module(kernel: Callable[[int, int], int]) -> tuple[llvm.ModuleRef, str]:
    """Return the LLVM code of a registered kernel, and the name of the function that C can call."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()  # takes in what has been registered
        integer = types.int64
        descriptor, library = _lowered(lambda a, b: kernel(a, b), (integer, integer), integer)
        return library.linked(), descriptor.mangled_name


def _lowered(function: Any, given: tuple[Any, ...], result: Any = None) -> tuple[Any, Any]:
    """Return the descriptor and the library of a built-in function, for the types `given`."""
    target = _target()
    flags = compiler.Flags()  # numba's own helpers, such as `min`, inherit these
    flags.nrt, flags.forceinline = False, True
    library = LlvmOnlyLibrary(function.__name__)
    with targetconfig.ConfigStack().enter(flags), target.push_code_library(library):
        code = _untyped(function)
        variables, result, calls, _ = typed_passes.type_inference_stage(
            target.typing_context, target, code, given, result
        )
        code = typed_passes.PreLowerStripPhis()._strip_phi_nodes(code.copy())
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code, variables, result, calls, _new_name, inline=True, noalias=False, abi_tags=()
        )
        lower = _PlainLowering(target, library, descriptor, code)
        lower.lower_normal_function(descriptor)
        library.add_ir_module(lower.module)
    return descriptor, library


class _PlainInterpreter(interpreter.Interpreter):
    """Reads bytecode, with only one of the tidying passes that numba runs afterwards."""

    def post_process(self, _usual: Any, code: Any) -> Any:
        return interpreter.peep_hole_list_to_tuple(code)  # the others are for `with` and dicts


@functools.cache
def _untyped(function: Any) -> Any:
    """Return a function as numba's instructions, without the branches that constants switch off."""
    identity = bytecode.FunctionIdentity.from_function(function)
    code = _PlainInterpreter(identity).interpret(bytecode.ByteCode(identity))
    code.blocks = transforms.canonicalize_cfg(code.blocks)
    analysis.dead_branch_prune(code, [types.Any] * code.arg_count)
    # numba can type `pair[0]` and `raise` only once it knows that they name constants.
    for rewrite in (static_getitem.RewriteConstGetitems(), static_raise.RewriteConstRaises()):
        for label, block in code.blocks.items():
            if rewrite.match(code, block, None, None):
                code.blocks[label] = rewrite.apply()
    code = ssa.reconstruct_ssa(code)
    code._definitions = ir_utils.build_definitions(code.blocks)
    return code


def _new_name(name: str, _types: Any, **_details: Any) -> str:
    return f"{name}.{next(_serial_numbers)}"


def _declared(module: ir.Module, descriptor: Any) -> ir.Function:
    """Declare a built-in function. It takes and returns plain values, as a C function does."""
    kinds = descriptor.restype, *filter(_is_passed, descriptor.argtypes)
    result, *given = map(_target().get_value_type, kinds)
    return declare_function(module, ir.FunctionType(result, given), descriptor.mangled_name)


def _is_passed(kind: Any) -> bool:
    return not isinstance(kind, types.Omitted)  # the function knows its own defaults


class _AbortingCalls(callconv.CPUCallConv):
    """Calls `abort` in place of raising an exception, so that no caller has a status to check.

    `machine` refuses a kernel in which such a call is left after optimising.
    """

    def return_user_exc(self, builder: Any, *_: Any, **_details: Any) -> None:
        nothing = ir.FunctionType(ir.VoidType(), [])
        builder.call(declare_function(builder.module, nothing, "abort"), [])
        builder.unreachable()

    return_status_propagate = return_user_exc


class _PlainLowering(lowering.Lower):
    """Turns a built-in function's typed instructions into LLVM code."""

    def setup_function(self, descriptor: Any) -> None:
        self.function = _declared(self.module, descriptor)
        self.builder = ir.IRBuilder(self.function.append_basic_block("entry"))

    def extract_function_arguments(self) -> None:
        passed = iter(self.function.args)
        self.fnargs = [next(passed) if _is_passed(kind) else None for kind in self.fndesc.argtypes]

    def lower_inst(self, instruction: Any) -> None:
        if isinstance(instruction, Return):
            self.builder.ret(self.loadvar(instruction.value.name))
        else:
            super().lower_inst(instruction)

    def lower_binop(self, kind: Any, expression: Any, operator: Any) -> Any:
        # numba would first search for a version that takes constants, and none exists.
        context = self.context
        expected = self.fndesc.calltypes[expression]
        operands = map(self._cast_var, (expression.lhs, expression.rhs), expected.args)
        function = context.typing_context.resolve_value_type(operator)
        exact = function.get_call_type(context.typing_context, expected.args, {})
        result = context.get_function(function, exact)(self.builder, tuple(operands))
        return context.cast(self.builder, result, expected.return_type, kind)


class _RememberingFunction(types.Function):
    """numba's type for a function. For `+`, numba would try dozens of templates at every use."""

    def __init__(self, usual: Any) -> None:
        super().__init__(usual.templates)
        self.name = usual.name  # for error messages
        self._signatures: dict[tuple[Any, ...], Any] = {}

    def get_call_type(self, context: Any, given: Any, named: dict[str, Any]) -> Any:
        call = (*given, *named.items())
        if call not in self._signatures:
            self._signatures[call] = super().get_call_type(context, given, named)
        return self._signatures[call]


register_model(_RememberingFunction)(models.OpaqueModel)
_remembering = functools.cache(_RememberingFunction)


class _RememberingContext(typing.Context):
    """Shares all that numba's typing context knows, but its functions remember their signatures."""

    def __init__(self) -> None:
        self.__dict__ = vars(cpu_target.typing_context)

    def resolve_value_type(self, value: Any) -> Any:
        known = self._lookup_global(value) if callable(value) else None
        if type(known) is types.Function:
            return _remembering(known)
        return super().resolve_value_type(value)


class _Target(cpu.CPUContext):
    """Shares all that numba's context for lowering knows, but has the options of built-in code."""

    def __init__(self) -> None:
        usual = cpu_target.target_context
        self.__dict__.update(vars(usual))
        self.typing_context = _RememberingContext()
        self.error_model = callconv.create_error_model(RULE_OPTIONS["error_model"], usual)
        self.compile_subroutine = usual.compile_subroutine  # numba's helpers return a status

    @property
    def call_conv(self) -> Any:
        return _AbortingCalls(self)


_target = functools.cache(_Target)
