"""Our helpers' code, kept in memory and on disk under the names by which their callers link to it.

Most helpers stay as LLVM code, which is optimised only inside whatever calls them. One that is compiled apart is
machine code, which its callers share.
"""

import pickle
from collections.abc import Iterable
from typing import Any, NamedTuple

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import lookup_environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from simcards.jit import cache

PREFIX = "simcards_helper_"


class Helper(NamedTuple):
    """A helper's code for some types of arguments: LLVM's bitcode, or else machine code."""

    callees: list[str]
    call: bytes  # what numba must know in order to call it, pickled
    bitcode: bytes | None = None
    machine_code: Any = None


_helpers: dict[str, Helper] = {}
_running: list[Any] = []  # the libraries that own machine code


class MachineLibrary(JITCodeLibrary):
    """LLVM code that is optimised, and made into machine code."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()

    def _optimize_final_module(self) -> None:
        # numba's first round only prepares for pruning reference counts, and can take longer than the real one.
        if any(each.name == "NRT_incref" for each in self._final_module.functions):
            super()._optimize_final_module()
        else:
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        # Making machine code merges a module's stack slots, whose alignment a caller that inlined it would then lose.
        self._shared_module = _droppable(self._final_module.clone())
        super()._finalize_final_module()
        for variable in self._final_module.global_variables:  # numba does this only for code that isn't inlined
            if environment := lookup_environment(variable.name):
                self._codegen.set_env(variable.name, environment)


class HelperLibrary(JITCodeLibrary):
    """LLVM code that stays as it was written, and only declares the kept helpers that it calls."""

    kept: Helper | None = None
    _shared_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            if not getattr(library, "kept", None) and library is not rtsys.library:  # which every caller links
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            bitcode = self.kept and self.kept.bitcode
            module = binding.parse_bitcode(bitcode) if bitcode else self._final_module.clone()
            self._shared_module = _with_callees(module)
        return self._shared_module

    def stand_for(self, helper: Helper) -> None:
        """Drops its own code for the kept helper's."""
        self.kept, self._final_module, self._finalized = helper, binding.parse_assembly(""), True
        self._optimize_functions(self._final_module)


def is_portable(module: Any) -> bool:
    """Returns whether another process could run it. numba links some recursive calls by their addresses in this one."""
    return not any(each.name.startswith(".numba.unresolved$") for each in module.global_variables)


def callees_of(module: Any) -> list[str]:
    """Returns the helpers that a module calls and doesn't hold."""
    return [each.name for each in module.functions if each.is_declaration and each.name.startswith(PREFIX)]


def _with_callees(module: Any) -> Any:
    """Adds the code of all that the module inlines."""
    waiting, seen = callees_of(module), set()
    while waiting:
        name = waiting.pop()
        if name not in seen and (bitcode := _helpers[name].bitcode):
            seen.add(name)
            module.link_in(binding.parse_bitcode(bitcode))
            waiting += _helpers[name].callees
    return _droppable(module)


def _droppable(module: Any) -> Any:
    """Lets a caller's optimiser drop the functions that it has inlined."""
    for function in module.functions:
        if not function.is_declaration and function.linkage == binding.Linkage.external:
            function.linkage = "linkonce_odr"
    return module


def keep(name: str, module: Any, symbol: str, call: bytes, is_apart: bool) -> Helper:
    """Keeps a module's function of this symbol as the helper of this name."""
    module.get_function(symbol).name = name
    # numba numbers its own functions in the order of compiling, so another process may use a name for another.
    # LLVM may change the arguments of an internal function, and links by name, so the name has to change too.
    for function in module.functions:
        if function.name.startswith("_ZN") and not function.is_declaration:
            function.linkage, function.name = "internal", f"internal.{function.name}"
    if is_apart:
        library = MachineLibrary(cpu_target.target_context.codegen(), name)
        library._final_module = _with_callees(module)
        module.get_function(name).linkage = "external"
        library.add_linking_library(rtsys.library)
        library.finalize()
        _running.append(library)
        _helpers[name] = Helper(callees_of(module), call, machine_code=library.serialize_using_object_code())
    else:
        _helpers[name] = Helper(callees_of(module), call, module.as_bitcode())
    cache.store(name, pickle.dumps(_helpers[name]))
    return _helpers[name]


def find(name: str) -> Helper | None:
    """Returns a helper, ready to be linked to, or None if it or one that it calls has to be compiled."""
    if name not in _helpers and (stored := cache.load(name)):
        helper: Helper = pickle.loads(stored)
        if find_all(helper.callees):
            if helper.machine_code:
                _running.append(cpu_target.target_context.codegen().unserialize_library(helper.machine_code))
            _helpers[name] = helper
    return _helpers.get(name)


def find_all(names: Iterable[str]) -> bool:
    """Gets these helpers ready to be linked to, and returns whether all of them were found."""
    return all(map(find, names))
