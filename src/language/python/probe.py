"""Run outside the sandbox: prints what a jail needs to know of this interpreter, one `key value` to a line."""

import os
import site
import sys

if sys.version_info < (3, 8):  # noqa: UP036
    sys.exit("Python 3.8 or later is needed")

print("name", sys.implementation.name, ".".join(map(str, sys.version_info[:3])))
print("build", " ".join(sys.version.split()))
print("executable", os.path.realpath(sys.executable))
libraries = [os.path.join(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "lib64")]
for library in libraries:
    print("readable", library)
# An editable install puts a whole project on the path, and that may hold anything.
installed = (
    *libraries,
    *site.getsitepackages(),
    site.getusersitepackages(),
    os.path.dirname(os.__file__),
    "/nix/store",
)
for entry in sys.path:
    if entry.startswith(installed) and os.path.exists(entry):
        print("path", entry)
with open("/proc/self/maps") as maps:
    for mapped in sorted({line.split(None, 5)[-1].strip() for line in maps if ".so" in line}):
        print("readable", mapped)
