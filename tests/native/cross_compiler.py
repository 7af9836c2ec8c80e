"""Has Numba compile kernels for another processor, as it would there, and runs none of them.

    python -m tests.native.cross_compiler TRIPLE SIGNATURES.pickle FOLDER

NUMBA_CPU_NAME and NUMBA_CPU_FEATURES name the processor. Each kernel's assembly is written to the folder.
"""

import importlib
import pickle
import pkgutil
import sys
from pathlib import Path

import llvmlite.binding as llvm

import pipeline


def all_kernels():
    """By full name. Helpers that are inlined have no wrapper for Python."""
    from numba.core.dispatcher import Dispatcher

    found = {}
    for module in pkgutil.walk_packages(pipeline.__path__, "pipeline."):
        if module.name != "pipeline.__main__":
            for value in vars(importlib.import_module(module.name)).values():
                if isinstance(value, Dispatcher) and not value.targetoptions.get("no_cpython_wrapper"):
                    found[f"{value.__module__}.{value.__name__}"] = value
    return found


def aim_numba_at(triple):
    """Before Numba is imported. It then makes that target's IR, and loads nothing into this process."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.get_process_triple = llvm.targets.get_default_triple = lambda: triple
    from numba.core import codegen
    from numba.core.dispatcher import Dispatcher

    def unused_address(library, _name):
        library._ensure_finalized()  # links and optimises
        return 1  # Numba takes 0 for a failure

    codegen.JITCPUCodegen._add_module = codegen.JITCPUCodegen.set_env = lambda *_: None
    codegen.JITCodeLibrary._finalize_specific = lambda _: None
    codegen.JITCodeLibrary.get_pointer_to_function = unused_address
    Dispatcher.enable_caching = lambda _: None


def main(triple, signatures_file, folder):
    """LLVM aborts on what the processor cannot do, such as another one's intrinsic."""
    aim_numba_at(triple)
    kernels = all_kernels()
    for name, signatures in pickle.loads(Path(signatures_file).read_bytes()).items():
        for signature in signatures:
            kernels[name].compile(signature)
    for name, kernel in kernels.items():
        if assembly := kernel.inspect_asm():  # those that only other kernels call are compiled by now too
            Path(folder, f"{name}.s").write_text("".join(assembly.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
