"""Has numba translate a helper no further than its callers need, and each of our own only once.

numba would optimise each one and make machine code of it. Most are only ever inlined, so both are left to whatever
they end up in.
"""

import copy
import pickle
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import _dynfunc, types
from numba.core import serialize, typed_passes, untyped_passes
from numba.core.compiler import compile_result
from numba.core.compiler_machinery import register_pass
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher

from simcards.jit import linking
from simcards.jit.checked import CheckedLower
from simcards.jit.pipeline import Pipeline, QuickLowering
from simcards.jit.snapshot import Snapshot


class OurHelper(CPUDispatcher):
    """A helper of ours. `name_for` gives its name for some types of arguments, or None if it can't be kept."""

    def __init__(self, function: FunctionType, options: dict[str, Any], name_for: Callable[[Any], str | None]) -> None:
        super().__init__(function, {}, {"nopython": True, **options}, HelperPipeline)
        self._cache = _HelperCache(name_for, is_apart=not options["forceinline"])  # which `apart` turns off

    def get_call_template(self, arguments: Any, keywords: dict[str, Any]) -> Any:
        # numba would compile it again for each constant that it is called with.
        keywords = {name: types.unliteral(kind) for name, kind in keywords.items()}
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


def _handle() -> Any:
    """Returns a stand-in for the wrapper through which Python would call a function, and by which numba knows it."""
    return _dynfunc.make_function(_dynfunc, "inlined", "", 0, Environment({}), ())


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(QuickLowering):
    _name = "simcards_helper_lowering"
    library_class = linking.HelperLibrary

    def run_pass(self, state: Any) -> bool:
        state.flags.no_compile = True
        super().run_pass(state)
        state.library.finalize()
        state["cr"] = lowered = state["cr"]._replace(cfunc=_handle())
        state.targetctx.insert_user_function(lowered.cfunc, lowered.fndesc, [state.library])
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(_Lowering):
    _name = "simcards_checked_helper_lowering"
    lowering_class = CheckedLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _OurLowering(_Lowering):
    _name = "simcards_our_helper_lowering"

    def run_pass(self, state: Any) -> bool:
        models = state.targetctx.data_model_manager
        if not any(models[kind].contains_nrt_meminfo() for kind in set(state.typemap.values())):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)  # there are no references to count
        return super().run_pass(state)


class InlinedPipeline(Pipeline):
    """The pipeline of a function that needs no machine code of its own."""

    lowering, checked_lowering = _Lowering, _CheckedLowering


def users_pipeline(snapshot: Snapshot, typing: Any, target: Any, library: Any, arguments: Any, *rest: Any) -> Pipeline:
    """Returns the pipeline for a user's helper. One that may call itself is linked by its machine code's address."""
    may_recurse = snapshot.is_recursive or any(map(_holds_a_function, arguments))
    return (Pipeline if may_recurse else InlinedPipeline)(typing, target, library, arguments, *rest)


def _holds_a_function(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_holds_a_function, kind))
    return isinstance(kind, types.Callable | types.RecursiveCall)


class HelperPipeline(InlinedPipeline):
    """The pipeline of our own helpers, which is numba's less the passes for what we never write."""

    lowering = _OurLowering
    skipped = (
        untyped_passes.WithLifting,
        untyped_passes.FindLiterallyCalls,
        untyped_passes.LiteralUnroll,
        untyped_passes.LiteralPropagationSubPipelinePass,
        typed_passes.NopythonRewrites,
        typed_passes.DumpParforDiagnostics,
    )


class _HelperCache:
    """A helper's place in our cache, which stands in for numba's own."""

    def __init__(self, name_for: Callable[[Any], str | None], is_apart: bool) -> None:
        self._name_for, self._is_apart = name_for, is_apart

    def load_overload(self, arguments: Any, context: Any) -> Any:
        name = self._name_for(arguments)
        if not (name and (helper := linking.find(name))):
            return None
        signature, description = pickle.loads(helper.call)
        library = linking.HelperLibrary(context.codegen(), name)
        library.stand_for(helper)
        parts = {"signature": signature, "fndesc": description, "library": library}
        return compile_result(entry_point=_handle(), objectmode=False, **parts)

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        name, module = self._name_for(arguments), compiled.library._final_module
        if name and linking.is_portable(module):
            symbol, compiled.fndesc.mangled_name = compiled.fndesc.mangled_name, name
            description = copy.copy(compiled.fndesc)
            description.typemap = description.calltypes = description.global_dict = None
            call = serialize.dumps((compiled.signature, description))
            compiled.library.stand_for(linking.keep(name, module, symbol, call, self._is_apart))
