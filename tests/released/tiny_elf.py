"""A shared library with no code, whose loaded bytes depend on no compiler or linker."""

import struct

PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_STACK = 1, 2, 4, 0x6474E551
DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT = 4, 5, 6, 10, 11
READ, READ_WRITE = 4, 6
ALIGNMENT = 0x10000


def segment(kind, flags, offset, size, address, alignment):
    return struct.pack("<IIQQQQQQ", kind, flags, offset, address, address, size, size, alignment)


def tiny_elf(model, note=b"a build id..", data=b"data, of odd length", unloaded=b"debug"):
    """For the machine of the ELF file `model`. Only `data` should count in a hash of the code."""
    hash_table, symbols, strings = struct.pack("<IIII", 1, 1, 0, 0), bytes(24), bytes(8)
    notes = struct.pack("<III", 4, len(note), 3) + b"GNU\0" + note
    note_at, hash_at, symbols_at, strings_at, dynamic_at = 344, 376, 392, 416, 424
    entries = [DT_HASH, hash_at, DT_SYMTAB, symbols_at, DT_STRTAB, strings_at]
    dynamic = struct.pack("<12Q", *entries, DT_STRSZ, len(strings), DT_SYMENT, len(symbols), 0, 0)
    writable = ALIGNMENT + dynamic_at
    segments = [
        segment(PT_LOAD, READ, 0, dynamic_at, 0, ALIGNMENT),
        segment(PT_LOAD, READ_WRITE, dynamic_at, len(dynamic + data), writable, ALIGNMENT),
        segment(PT_DYNAMIC, READ_WRITE, dynamic_at, len(dynamic), writable, 8),
        segment(PT_NOTE, READ, note_at, len(notes), note_at, 4),
        segment(PT_GNU_STACK, READ_WRITE, 0, 0, 0, 16),
    ]
    header = model[:24] + struct.pack("<QQQ", 0, 64, 0) + model[48:52]
    header += struct.pack("<6H", 64, len(segments[0]), len(segments), 0, 0, 0)
    start = (header + b"".join(segments) + notes).ljust(hash_at, b"\0")
    return start + hash_table + symbols + strings + dynamic + data + unloaded
