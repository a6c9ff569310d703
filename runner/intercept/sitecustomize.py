"""Sends the programs that Python starts through flowrun, so that a stub holds whatever path the code works out.

Python loads this file from PYTHONPATH before any other code. It must work in Python 2.7 too.
"""
import os
import sys

encode = getattr(os, "fsencode", lambda text: text if isinstance(text, bytes) else text.encode("utf-8"))
here = os.path.dirname(__file__)
folder = encode(os.path.dirname(here))
# Unlike sh, bash passes on every variable.
dispatcher = [b"/bin/bash", folder + b"/callbash"] if os.path.exists("/bin/bash") else [folder + b"/call"]
if "FLOWRUN_JOB" in os.environ:
    dispatcher.append(b"--job=" + encode(os.environ["FLOWRUN_JOB"]))
dispatcher.append(b"--python")


def dispatched(candidates, args, cwd=None):
    """Returns the command to start instead, or None. The system would try each of candidates in turn."""
    candidates = [encode(name) for name in candidates]
    for program in candidates:
        local = os.path.join(encode(cwd or ""), program)
        if os.path.isfile(local) and os.access(local, os.X_OK):
            break
    else:
        # A missing program is the script's to handle, unless it has a stand-in.
        program = candidates[0] if len(candidates) == 1 else os.path.basename(candidates[0])
        stand_ins = [os.path.join(folder, kind, os.path.basename(program)) for kind in (b"bin", b"clients")]
        if not any(map(os.path.isfile, stand_ins)):
            return None
    if os.path.dirname(os.path.dirname(program)) == folder:
        program = os.path.basename(program)
    return dispatcher + [program] + [encode(arg) for arg in list(args)[1:]]


def wrap(module, name, make):
    if hasattr(module, name):
        original = getattr(module, name)
        start = make(original)
        # With these, multiprocessing can still pass it to a worker.
        start.__module__, start.__name__, start.__qualname__ = module.__name__, name, name
        setattr(module, name, start)
        if original in getattr(os, "supports_fd", ()):
            os.supports_fd.add(start)


def by_path(original):
    def start(path, args, *rest, **options):
        command = not isinstance(path, int) and dispatched([path], args)
        return original(command[0] if command else path, command or args, *rest, **options)
    return start


def by_name(original):
    def start(name, args, *rest, **options):
        dirs = [b""] if b"/" in encode(name) else [encode(one) for one in os.get_exec_path()]
        command = dispatched([os.path.join(one, encode(name)) for one in dirs], args)
        return original(command[0] if command else name, command or args, *rest, **options)
    return start


def by_shell(original):
    def start(command, *rest):
        words = dispatcher + [b"/bin/sh", b"-c", encode(command)]
        return original(b"exec " + b" ".join(b"'" + word.replace(b"'", b"'\\''") + b"'" for word in words), *rest)
    return start


def for_subprocess(original):
    def start(args, candidates, close_fds, kept_fds, cwd, *rest):
        command = dispatched(candidates, args, cwd)
        return original(command or args, (command[0],) if command else candidates, close_fds, kept_fds, cwd, *rest)
    return start


# All other ways to start a program are built on these.
wrap(os, "execv", by_path)
wrap(os, "execve", by_path)
wrap(os, "posix_spawn", by_path)
wrap(os, "posix_spawnp", by_name)
wrap(os, "system", by_shell)
if sys.version_info[0] == 2:
    wrap(os, "popen", by_shell)
else:
    import _posixsubprocess
    wrap(_posixsubprocess, "fork_exec", for_subprocess)
    # A .pth file may have loaded it earlier.
    if hasattr(sys.modules.get("subprocess"), "_fork_exec"):
        sys.modules["subprocess"]._fork_exec = _posixsubprocess.fork_exec

# The code and its children see PYTHONPATH as the user set it. flowrun adds this folder again for each Python.
own_path = [one for one in os.environ["PYTHONPATH"].split(":") if one != here]
if own_path:
    os.environ["PYTHONPATH"] = ":".join(own_path)
else:
    del os.environ["PYTHONPATH"]

# This file has hidden the user's own of that name. Python 2 would clear this module if nothing referred to it.
sys.path[:] = [one for one in sys.path if one != here]
sys.modules["_flowrun"] = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = sys.modules["_flowrun"]
