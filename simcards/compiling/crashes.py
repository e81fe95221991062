"""Surviving a crash in compiled code, such as that of a recursion without end.

A handler in machine code notes the signal and puts the crashed thread to sleep for good, so that another thread can
say whose fault it was. A crash anywhere else goes on to the handler that was there before.
"""

import contextlib
import ctypes
import functools
import signal
import sys
import threading
from collections.abc import Callable, Iterator

_STACK_BYTES = 1 << 17
_ACTION_BYTES = 256  # more than any system's struct sigaction
_PATIENCE_SECONDS = 10

# `note` is the crashed thread's Note. A thread that holds the GIL can't be put to sleep. One that holds a lock of the
# C library may stall the others: if nobody has seen the note in time, the handler prints its last words and exits.
_HANDLER = """
define void @on_crash(i32 %signal) {{
  %note = call i64* inttoptr (i64 {pthread_getspecific} to i64* (i64)*)(i64 {key})
  %is_watched = icmp ne i64* %note, null
  br i1 %is_watched, label %watched, label %pass_on
watched:
  %gil = call i32 inttoptr (i64 {PyGILState_Check} to i32 ()*)()
  %has_gil = icmp ne i32 %gil, 0
  br i1 %has_gil, label %last_words, label %take_note
take_note:
  %number = zext i32 %signal to i64
  store volatile i64 %number, i64* %note
  call i32 inttoptr (i64 {sleep} to i32 (i32)*)(i32 {patience})
  %seen_at = getelementptr i64, i64* %note, i64 1
  %seen = load volatile i64, i64* %seen_at
  %is_seen = icmp ne i64 %seen, 0
  br i1 %is_seen, label %rest, label %last_words
rest:
  call i32 inttoptr (i64 {sleep} to i32 (i32)*)(i32 1000000)
  br label %rest
last_words:
  %words_at = getelementptr i64, i64* %note, i64 2
  %length_at = getelementptr i64, i64* %note, i64 3
  %words = load i64, i64* %words_at
  %length = load i64, i64* %length_at
  call i64 inttoptr (i64 {write} to i64 (i32, i64, i64)*)(i32 2, i64 %words, i64 %length)
  call void inttoptr (i64 {_exit} to void (i32)*)(i32 1)
  unreachable
pass_on:
  %index = zext i32 %signal to i64
  %offset = mul i64 %index, {action_bytes}
  %earlier = add i64 %offset, {earlier_actions}
  call i32 inttoptr (i64 {sigaction} to i32 (i32, i64, i64)*)(i32 %signal, i64 %earlier, i64 0)
  call i32 inttoptr (i64 {raise} to i32 (i32)*)(i32 %signal)
  ret void
}}
"""

_installing = threading.Lock()


class Note(ctypes.Structure):
    """What the handler and the watching thread share."""

    _fields_ = (
        ("signal", ctypes.c_int64),
        ("is_seen", ctypes.c_int64),
        ("last_words", ctypes.c_char_p),
        ("length", ctypes.c_int64),
    )

    @classmethod
    def saying(cls, last_words: str) -> "Note":
        encoded = last_words.encode(errors="replace")
        return cls(0, 0, encoded, len(encoded))

    def crash(self) -> str:
        """The signal's name, if there was a crash."""
        self.is_seen = self.signal
        return signal.Signals(self.is_seen).name if self.is_seen else ""


@contextlib.contextmanager
def catching_crashes(note: Note) -> Iterator[None]:
    """For the thread that calls it, which should have been started for the purpose."""
    if sys.platform not in ("linux", "darwin"):  # on Windows, ctypes makes an OSError of a crash
        yield
        return
    with _installing:
        library, key, _ = _handler()
    stack = ctypes.create_string_buffer(_STACK_BYTES)  # the thread's own may be what has run out
    _use_stack(library, ctypes.addressof(stack), 0)
    library.pthread_setspecific(key, ctypes.byref(note))
    try:
        yield
    finally:
        library.pthread_setspecific(key, None)
        _use_stack(library, ctypes.addressof(stack), 4 if sys.platform == "darwin" else 2)  # SS_DISABLE


def _use_stack(library: ctypes.CDLL, address: int, flags: int) -> None:
    fields = (address, _STACK_BYTES, flags) if sys.platform == "darwin" else (address, flags, _STACK_BYTES)
    library.sigaltstack((ctypes.c_uint64 * 3)(*fields), None)


@functools.cache
def _handler() -> tuple[ctypes.CDLL, ctypes.c_ulong, object]:
    """Installs it. Returns the C library, the key of each thread's note, and what must be kept alive."""
    import llvmlite.binding as llvm

    def address(function: Callable[..., object]) -> int | None:
        return ctypes.cast(function, ctypes.c_void_p).value  # type: ignore[arg-type]

    library, key = ctypes.CDLL(None), ctypes.c_ulong()
    library.pthread_key_create(ctypes.byref(key), None)
    earlier_actions = ctypes.create_string_buffer(signal.NSIG * _ACTION_BYTES)
    names = ("pthread_getspecific", "sleep", "write", "_exit", "sigaction", "raise")
    source = _HANDLER.format(
        **{name: address(library[name]) for name in names},
        PyGILState_Check=address(ctypes.pythonapi.PyGILState_Check),
        key=key.value,
        patience=_PATIENCE_SECONDS,
        action_bytes=_ACTION_BYTES,
        earlier_actions=ctypes.addressof(earlier_actions),
    )
    llvm.initialize_native_target()  # where no policy is compiled, numba may not have yet
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(source), machine)
    engine.finalize_object()
    for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGABRT, signal.SIGTRAP):
        library.sigaction(number, None, ctypes.byref(earlier_actions, number * _ACTION_BYTES))
        ctypes.pythonapi.PyOS_setsig(number, ctypes.c_void_p(engine.get_function_address("on_crash")))
    return library, key, (engine, earlier_actions)
