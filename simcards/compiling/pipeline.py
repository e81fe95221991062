"""numba's compiler, with the passes that simcards changes."""

from typing import Any

from numba import types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.ir_utils import raise_on_unsupported_feature
from numba.core.typed_passes import NoPythonSupportedFeatureValidation

from simcards.compiling.native_structs import BoxType


@register_pass(mutates_CFG=False, analysis_only=True)
class _Validation(NoPythonSupportedFeatureValidation):
    """numba lets only arrays have a method called `view`, so it is shown boxes as arrays."""

    _name = "simcards_validation"

    def run_pass(self, state: Any) -> bool:
        kinds = {name: types.int64[:] if isinstance(kind, BoxType) else kind for name, kind in state.typemap.items()}
        raise_on_unsupported_feature(state.func_ir, kinds)
        return False


class Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (_Validation if step is NoPythonSupportedFeatureValidation else step, about)
            for step, about in manager.passes
        ]
        manager.finalize()
        return [manager]
