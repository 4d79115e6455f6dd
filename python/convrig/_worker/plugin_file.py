"""Running a user's file, and finding its kernels."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from .._kernel import KERNELS_MADE, Kernel

# Set while a file runs, so that one that calls convrig cannot do so without end.
is_loading = False


def import_root(path: Path) -> Path:
    """The folder that the file imports from: above its package, if it is in one."""
    root = path.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    return root


def run_file(path: Path) -> ModuleType:
    """As `import` would, but always from the source: a cache could miss a quick edit."""
    root = import_root(path)
    *packages, stem = path.relative_to(root).with_suffix("").parts
    name = ".".join([*packages, stem])
    if not packages or packages[0] not in sys.modules:
        sys.path.insert(0, str(root))
    if packages and stem != "__init__":
        importlib.import_module(".".join(packages))
    loaded = sys.modules.get(name)
    if loaded and getattr(loaded, "__file__", None) == str(path):
        return loaded  # its package has imported it
    # A file named like a module that is in use must not replace that.
    loader = SourceFileLoader(f"{name}_plugin" if loaded else name, str(path))
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    setattr(module, KERNELS_MADE, [])
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def load_kernels(path: str) -> list[Kernel]:
    global is_loading
    sys.argv = [path]
    is_loading = True
    names = vars(run_file(Path(path)))
    is_loading = False
    named = [value for value in names.values() if isinstance(value, Kernel)]
    return list(dict.fromkeys([*names.get(KERNELS_MADE, []), *named]))
