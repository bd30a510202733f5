"""Run every benchmark, or those named: `python -m benchmarks tables startup`."""

import pkgutil
import sys
from importlib import import_module

import benchmarks
from benchmarks.measure import report

ALL = [
    module.name
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if module.name not in ("__main__", "measure")
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(ALL):
        sys.exit(f"no benchmark is called {unknown.pop()}: there are {', '.join(ALL)}")
    for name in sys.argv[1:] or ALL:
        module = import_module(f"benchmarks.{name}")
        print(f"\n### {module.__doc__.splitlines()[0].rstrip('.')}\n")
        report(module.run())
