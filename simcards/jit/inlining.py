"""Compiles our own helpers once, and no further than their callers need.

numba would optimise each helper and make machine code of it. Ours are only ever inlined, so both are left to the entry
that they end up in. Their LLVM code is kept on disk, so a new policy that calls `master` doesn't translate it again.
"""

import copy
import pickle
from collections.abc import Callable
from types import FunctionType
from typing import Any

from llvmlite import binding
from numba import _dynfunc, types
from numba.core import serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import compile_result
from numba.core.compiler_machinery import register_pass
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NativeLowering

from simcards.jit import cache
from simcards.jit.pipeline import Pipeline


class InlinedHelper(CPUDispatcher):
    """A helper of ours. `name_for` names its file for some types of arguments, or gives None if it can't be kept."""

    def __init__(self, function: FunctionType, options: dict[str, Any], name_for: Callable[[Any], str | None]) -> None:
        super().__init__(function, {}, {"nopython": True, **options}, _InliningPipeline)
        self._cache = _HelperCache(name_for)

    def get_call_template(self, arguments: Any, keywords: dict[str, Any]) -> Any:
        # numba would compile it again for each constant that it is called with.
        keywords = {name: types.unliteral(kind) for name, kind in keywords.items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class _Library(JITCodeLibrary):
    """LLVM code that stays as it was written."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _handle() -> Any:
    """Returns a stand-in for the wrapper through which Python would call a function, and by which numba knows it."""
    return _dynfunc.make_function(_dynfunc, "inlined", "", 0, Environment({}), ())


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "simcards_inlined_lowering"

    def run_pass(self, state: Any) -> bool:
        state.library = _Library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.flags.no_compile = True
        super().run_pass(state)
        state.library.finalize()
        state["cr"] = lowered = state["cr"]._replace(cfunc=_handle())
        state.targetctx.insert_user_function(lowered.cfunc, lowered.fndesc, [state.library])
        return True


class _InliningPipeline(Pipeline):
    lowering = _Lowering


class _HelperCache:
    """A helper's place in our cache, which stands in for numba's own."""

    def __init__(self, name_for: Callable[[Any], str | None]) -> None:
        self._name_for = name_for

    def load_overload(self, arguments: Any, context: Any) -> Any:
        name = self._name_for(arguments)
        if not (name and (stored := cache.load(name))):
            return None
        signature, description, bitcode = pickle.loads(stored)
        library = _Library(context.codegen(), name)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        parts = {"signature": signature, "fndesc": description, "library": library}
        return compile_result(entry_point=_handle(), objectmode=False, **parts)

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        name = self._name_for(arguments)
        if not name:
            return
        description, module = copy.copy(compiled.fndesc), compiled.library._final_module.clone()
        description.typemap = description.calltypes = description.global_dict = None
        # numba numbers its own functions in the order of compiling, so another process may use a name for another.
        # LLVM may change the arguments of an internal function, and links by name, so the name has to change too.
        for function in module.functions:
            if function.name.startswith("_ZN") and function.name != description.mangled_name:
                function.linkage, function.name = "internal", f"internal.{function.name}"
        cache.store(name, serialize.dumps((compiled.signature, description, module.as_bitcode())))
