"""Holds every use of numba's private API, which may change in any release.

The other modules use only `numba`, `numba.types` and `numba.extending`. After an upgrade of numba,
the tests of this file show which name has changed.

A user's function goes through all of numba's passes. A built-in one takes a short way, which is
about three times as fast: see `_lowered`.
"""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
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
    cgutils,
    codegen,
    compiler,
    cpu,
    funcdesc,
    imputils,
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
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import models, register_jitable, register_model


class _Unloaded:
    """A proxy for numba's code generator, for code that numba compiles but never loads."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def set_env(self, *_: object) -> None:
        """Skip storing a function's Python environment, which no kernel reads."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class _LlvmOnlyLibrary(codegen.CodeLibrary):
    """Collects a function's LLVM code, and neither optimises it nor makes machine code of it.

    numba would do both for every helper, and copy into it all that it calls. Only the whole kernel
    is ever run, so it is linked once, and `machine` compiles that.
    """

    def __init__(self, name: str) -> None:
        super().__init__(_Unloaded(cpu_target.target_context.codegen()), name)
        self._modules: list[llvm.ModuleRef] = []
        self._called: dict[Any, None] = {}

    def add_ir_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not (function.is_declaration or function.linkage):
                function.linkage = "weak_odr"  # a user's `@njit` function brings its own copy
        self.add_llvm_module(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def add_llvm_module(self, module: llvm.ModuleRef) -> None:
        self._modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        self._called[library] = None

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        """Return one module with this code and all that it calls."""
        whole = llvm.parse_assembly("")
        libraries: list[Any] = [self]
        for library in libraries:  # the list grows
            if isinstance(library, _LlvmOnlyLibrary):
                libraries += [one for one in library._called if one not in libraries]
                for module in library._modules:
                    whole.link_in(module, preserve=True)
            else:  # numba forbids inlining what it has not optimised
                code = str(library._get_module_for_linking()).replace(" noinline", " alwaysinline")
                whole.link_in(llvm.parse_assembly(code))
        return whole

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def finalize(self) -> None:
        pass

    get_function = get_llvm_str = get_asm_str = None  # abstract in numba, but never called


class _LlvmOnlyCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _LlvmOnlyLibrary("rule")


# A division by 0 gives an infinity or NaN. Without numba's runtime, a rule cannot allocate.
RULE_OPTIONS = {"error_model": "numpy", "_nrt": False}
SAFE_CONVERSION = Conversion.safe

_serial_numbers = itertools.count()

signature = templates.signature
declare_function = cgutils.get_or_insert_function


def type_calls(function: Any, typer: Callable[[tuple[Any, ...]], Any]) -> None:
    """Register `typer` with numba to type calls of `function`.

    It takes the argument types, and returns a `signature`, or None if they do not fit.
    """

    class Template(templates.AbstractTemplate):
        def generic(self, given: tuple[Any, ...], _: Any) -> Any:
            return typer(given)

    templates.infer_global(function)(Template)


def type_attributes(kind: type, typer: Callable[[Any, str], Any]) -> None:
    """Register `typer` with numba to type the attributes of values of the type `kind`.

    It returns None for an attribute that does not exist.
    """

    class Template(templates.AttributeTemplate):
        key = kind

        def generic_resolve(self, owner: Any, name: str) -> Any:
            return typer(owner, name)

    templates.infer_getattr(Template)


def lower_as_placeholder(kind: type) -> None:
    """Compile constants of the numba type `kind` to a dummy, since the type holds their data."""
    imputils.lower_constant(kind)(lambda context, *_: context.get_dummy_value())


@contextlib.contextmanager
def compiling_unoptimised() -> Iterator[None]:
    """Make numba compile even under NUMBA_DISABLE_JIT, and leave the optimising to us.

    numba would optimise each helper on its own, and then again in each caller. Doing it once, for
    the whole kernel, takes half the time.
    """
    config = numba.config
    config.reload_config()
    usual = config.DISABLE_JIT, config.OPT
    config.DISABLE_JIT, config.OPT = False, type(config.OPT)(0)
    try:
        yield
    finally:
        config.DISABLE_JIT, config.OPT = usual


def holds_addresses(module: llvm.ModuleRef) -> bool:
    """Tell whether compiled code holds addresses of this process, and so cannot be cached."""
    return any(one.name.startswith("numba.dynamic.globals") for one in module.global_variables)


def jit_options(jitted: Any) -> dict[str, Any]:
    """Return the arguments of `numba.jit` that would compile a function as this one is."""
    options = jitted.targetoptions | {"locals": jitted.locals}
    if not jitted._can_compile:
        options["signature_or_function"] = list(jitted.nopython_signatures)
    return dict(options)


def has_overload(function: FunctionType) -> bool:
    """Tell whether an `@overload` gives numba other code than the function's own."""
    for known, numba_type in templates.builtin_registry.globals:
        if known is function:
            for template in numba_type.templates:
                overload = getattr(template, "_overload_func", None)
                # `register_jitable` makes an overload too, but with the function's own code.
                if getattr(overload, "__module__", None) != "numba.core.extending":
                    return True
    return False


def register_users(function: FunctionType) -> None:
    """Let compiled code call a user's function, in which all that numba knows may be used."""
    options = {"forceinline": True, "no_cfunc_wrapper": True, **RULE_OPTIONS}
    register_jitable(pipeline_class=_LlvmOnlyCompiler, **options)(function)


def register_built_in(function: FunctionType) -> None:
    """Let compiled code call a built-in function. It is translated once for each signature."""
    parameters = inspect.signature(function)

    @functools.cache
    def signature_or_error(given: tuple[Any, ...]) -> Any:
        try:
            described, library = _lowered(function, given)
        except numba.NumbaError as error:
            return error  # each caller asks several times, and so does each of its callers

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            context.add_linking_libs([library])
            passed = [one for one, kind in zip(values, given, strict=True) if _is_passed(kind)]
            return builder.call(_declared(builder.module, described), passed)

        _target()._defns[function].append(emit, given)
        return signature(described.restype, *given).replace(pysig=parameters)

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
        described, library = _lowered(lambda a, b: kernel(a, b), (integer, integer), integer)
        return library._get_module_for_linking(), described.mangled_name


def _lowered(function: Any, given: tuple[Any, ...], result: Any = None) -> tuple[Any, Any]:
    """Return the descriptor and the library of a built-in function, for the types `given`.

    Only the passes that built-in code needs are run. It has no arrays, lists, `try` or inner
    functions, and nothing in it is reference-counted, so its variables' lifetimes do not matter.
    """
    target = _target()
    flags = compiler.Flags()  # numba's own helpers, such as `min`, inherit these
    flags.nrt, flags.forceinline = False, True
    library = _LlvmOnlyLibrary(function.__name__)
    with targetconfig.ConfigStack().enter(flags), target.push_code_library(library):
        code = _untyped(function)
        variables, result, calls, _ = typed_passes.type_inference_stage(
            target.typing_context, target, code, given, result
        )
        code = typed_passes.PreLowerStripPhis()._strip_phi_nodes(code.copy())
        described = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code, variables, result, calls, _new_name, inline=True, noalias=False, abi_tags=()
        )
        lower = _Lower(target, library, described, code)
        lower.lower_normal_function(described)
        library.add_ir_module(lower.module)
    return described, library


class _Interpreter(interpreter.Interpreter):
    def post_process(self, _usual: Any, code: Any) -> Any:
        return interpreter.peep_hole_list_to_tuple(code)  # the others are for `with` and dicts


@functools.cache
def _untyped(function: Any) -> Any:
    """Return a function as numba's instructions, without the branches that constants switch off."""
    identity = bytecode.FunctionIdentity.from_function(function)
    code = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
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


def _declared(module: ir.Module, described: Any) -> ir.Function:
    """Declare a built-in function. It takes and returns plain values, as a C function does."""
    kinds = described.restype, *filter(_is_passed, described.argtypes)
    result, *given = map(_target().get_value_type, kinds)
    return declare_function(module, ir.FunctionType(result, given), described.mangled_name)


def _is_passed(kind: Any) -> bool:
    return not isinstance(kind, types.Omitted)  # the function knows its own defaults


class _Aborting(callconv.CPUCallConv):
    """Calls `abort` in place of raising an exception, so that no caller has a status to check.

    `machine` refuses a kernel in which such a call is left after optimising.
    """

    def return_user_exc(self, builder: Any, *_: Any, **_details: Any) -> None:
        nothing = ir.FunctionType(ir.VoidType(), [])
        builder.call(declare_function(builder.module, nothing, "abort"), [])
        builder.unreachable()

    return_status_propagate = return_user_exc


class _Lower(lowering.Lower):
    """Turns a built-in function's typed instructions into LLVM code."""

    def setup_function(self, described: Any) -> None:
        self.function = _declared(self.module, described)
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
        return _Aborting(self)


_target = functools.cache(_Target)
