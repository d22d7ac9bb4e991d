"""Test cartridges for the SNES's coprocessors. `python3 cartridges.py FOLDER` writes one of each.

Each leaves its results in work RAM from RESULTS on, and most set the byte at DONE at their end.
"""

import random
import struct
import sys
from pathlib import Path

DONE = 0x10
RESULTS = 0x2000
DSP_PROGRAMS = 40
DSP_WORDS = 11
CX4_BYTES = 48
STREAM_BYTES = 512


def word(value):
    return struct.pack("<H", value & 0xFFFF)


def long(value):
    return struct.pack("<I", value)[:3]


# 65C816 code, in native mode with an 8-bit accumulator and 16-bit index registers.


def put(address, *values):
    """LDA #value : STA address, for addresses that follow each other."""
    return b"".join(bytes([0xA9, v, 0x8F]) + long(address + at) for at, v in enumerate(values))


def wait(address, mask, until_set):
    """LDA address : AND #mask : BEQ or BNE back."""
    return b"\xaf" + long(address) + bytes([0x29, mask, 0xF0 if until_set else 0xD0, 0xF8])


def keep(address):
    """LDA address : STA $2180, which appends to the results."""
    return b"\xaf" + long(address) + b"\x8d\x80\x21"


def repeat(count, body):
    """LDY #0 : body : INY : CPY #count : BEQ on : BRL back."""
    back = body + b"\xc8\xc0" + word(count) + b"\xf0\x03\x82"
    return b"\xa0\0\0" + back + word(-len(back) - 2)


def cartridge(mode, chips, code, parts=(), size=0x8000, ram=0):
    # SEI : CLC : XCE : REP #$10 : LDX #$1FFF : TXS
    start = bytes.fromhex("78 18 fb c2 10 a2 ff 1f 9a") + put(0x2181, *long(RESULTS))
    header = b"CHIP TEST".ljust(21) + bytes([mode, chips, size.bit_length() - 11, ram, 1, 0x33, 0])
    rom = bytearray(size)
    whole = start + code + put(DONE, 1) + b"\x80\xfe"
    # $7FBD is the size of a Super FX's RAM, and $7FDC the checksum with its complement.
    fixed = [(0x7FBD, bytes([6 * (chips >> 4 == 1)])), (0x7FC0, header + b"\xff\xff")]
    for at, part in [(0, whole), *fixed, (0x7FFC, word(0x8000)), *parts]:
        rom[at : at + len(part)] = part
    checksum = sum(rom) & 0xFFFF
    rom[0x7FDC:0x7FE0] = word(~checksum) + word(checksum)
    return bytes(rom)


def edgy(rng, bits):
    """A number that is often where carries and signs change."""
    top = 1 << bits
    return rng.choice([0, 1, top // 2 - 1, top // 2, top - 1, *[rng.randrange(top)] * 5])


def dsp(seed):
    """DSP_PROGRAMS programs, each of which sends DSP_WORDS words. The firmware is appended.

    Two things are left out, where bsnes-mercury departs from the documents: the flag S1 with its
    operand SGN, and $FFFF as the operand of an addition or subtraction with carry.
    """
    rng = random.Random(seed)
    a, b, tr, dp, rp, dr, k, el, trb, ram = 1, 2, 3, 4, 5, 6, 10, 13, 14, 15
    code = [0]

    def load(target, value):
        code.append(3 << 22 | value << 6 | target)

    def jump(kind, target):
        code.append(2 << 22 | kind << 13 | target << 2)

    def send(source):
        code.append(source << 4 | dr)
        jump(0xBE, len(code))

    report = len(code)
    for source in (1, 2, 3, 0, 4, 5, 13, 14, 15):
        send(source)
    # Each flag goes through a jump into DP, without the ALU.
    for accumulator in (0, 1):
        load(dp, 0)
        for flag in range(5):
            jump(0x80 + flag * 8 + accumulator * 4, len(code) + 2)
            code.append(1 << 9 + flag)
        send(4)
    code.append(1 << 22)
    code[0] = 2 << 22 | 0x100 << 13 | len(code) << 2
    # RAM is filled with constants, a row at a time.
    load(rp, 1023)
    for row in range(16):
        load(dp, row << 4)
        start = len(code)
        code.append(6 << 4 | ram | 1 << 13 | 1 << 8)
        jump(0xB1, start)
    for _ in range(DSP_PROGRAMS):
        for target in (a, b, k, el, dp, rp):
            load(target, edgy(rng, {dp: 8, rp: 10}.get(target, 16)))
        end = len(code) + 38
        while len(code) < end:
            target = rng.choice([0, 0, 0, a, b, tr, dp, rp, k, 11, 12, el, trb, ram])
            if rng.random() < 0.15:
                kind = rng.choice([*range(0x80, 0xA8, 2), 0xB0, 0xB1, 0xB2, 0xB3, 0x100])
                jump(kind, min(end, len(code) + rng.randint(1, 3)))
            elif rng.random() < 0.1:
                load(rng.choice([a, b, tr, trb, ram]), edgy(rng, 16))
            else:
                # DP and RP can be set past their widths only in ways that no document gives.
                source = rng.choice([0, 1, 2, 3, 4, 5, 6, 13, 14, 15])
                source = target if target in (dp, rp) else source
                operation = rng.getrandbits(14) << 8 | source << 4 | target
                if operation >> 17 & 7 == 3:
                    load(tr, min(edgy(rng, 16), 0xFFFE))
                    operation = operation & 0x0FFF00 | 1 << 20 | tr << 4
                code.append(operation)
        jump(0x140, report)
    jump(0x100, len(code))
    assert len(code) <= 2048
    program = b"".join(map(long, code)).ljust(6144, b"\0")
    constants = b"".join(word(edgy(rng, 16)) for _ in range(1024))
    receive = wait(0x30C000, 0x80, True) + keep(0x308000) * 2
    return cartridge(0x20, 0x03, repeat(DSP_PROGRAMS * DSP_WORDS, receive)) + program + constants


def cx4_program(rng):
    """It leaves A, the product and the flags in the last four registers.

    After a shifted A it sets the carry anew, as bsnes-mercury keeps bits past the 24 for that.
    """
    operands = [0, 1, 2, 8, 0x0C, *range(0x50, 0x70), *range(0x60, 0x6C)]

    def computing():
        shift, register = rng.randrange(4) << 8, 0x60 + rng.randrange(12)
        operand = rng.choice([rng.choice(operands), 0x400 + edgy(rng, 8)])
        alu = rng.choice([0x4800, 0x5000, 0x8000, 0x8800, 0x9000, 0xA800, 0xB000, 0xB800])
        lane = rng.randrange(3) << 8
        operation = rng.choice(
            [
                *[alu + shift + operand] * 6,
                0x6000 + operand,
                0x9800 + operand,
                rng.choice([0xC400, 0xCC00, 0xD400, 0xDC00]) + rng.randrange(32),
                rng.choice([0x5900, 0x5A00]),
                0x7000,
                rng.choice([0x6C00, 0xEC00]) + lane + rng.randrange(256),
                *[0xE000 + register] * 2,
                0xF000 + register,
                0xE00C,
            ]
        )
        is_carry_odd = operation == alu + shift + operand and shift and alu < 0xA000
        return [operation, 0x5000 + register] if is_carry_odd else [operation]

    # The pointer into RAM is set, and the product and the flags are made known.
    code = [0x6400 + rng.randrange(256), 0xE01C, 0x9C01, 0x8060 + rng.randrange(12)]
    while len(code) < 100:
        match rng.randrange(12):
            case 0:
                jump = rng.choice([0x0800, 0x0C00, 0x1000, 0x1400])
                code += [jump + len(code) + 1 + len(skipped := computing()), *skipped]
            case 1:
                code.append(0x2400 + (rng.randint(1, 3) << 8) + rng.randrange(2))
            case 2:
                code.append(rng.choice([0x2800, 0x2C00, 0x3000, 0x3400]) + 200)
            case _:
                code += computing()
    code += [0, 0, 0, 0xE06C, 0x6001, 0xE06D, 0x6002, 0xE06E]
    for flags in range(8):
        # For each flag: unless it is as these bits have it, go on to the next case.
        after = len(code) + 7
        for bit in range(3):
            code += [0x2400 + (bit + 1 << 8) + (flags >> bit & 1), 0x0800 + after]
        code.append(0x6400 + flags)
    code += [0xE06F, 0xFC00]
    code += [0] * (200 - len(code)) + computing() + computing() + [0x3C00]
    return b"".join(map(word, code)).ljust(512, b"\0")


def cx4(seed):
    """After each of 1,024 programs come its registers, and after all the chip's RAM."""
    rng = random.Random(seed)
    # The console waits in its own RAM, as the chip has the ROM meanwhile.
    code = put(0x200, *put(0x7F4F, 0), *wait(0x7F5E, 0x40, False), 0x60)
    # TYA : STA $6000,Y
    code += put(0x7F80, *rng.randbytes(CX4_BYTES)) + repeat(0xC00, b"\x98\x99\x00\x60")
    # STY $7F4D chooses the page, and then JSR $0200.
    run = b"\x8c\x4d\x7f\x20\x00\x02" + b"".join(keep(0x7F80 + at) for at in range(CX4_BYTES))
    for bank in range(1, 17):
        code += put(0x7F49, 0x00, 0x80, bank) + repeat(64, run)
    # LDA $6000,Y : STA $2180
    code += repeat(0xC00, b"\xb9\x00\x60\x8d\x80\x21")
    programs = b"".join(cx4_program(rng) for _ in range(1024))
    return cartridge(0x20, 0xF3, code, [(0x8000, programs)], 1 << 20)


def sdd1(seed):
    """Eight streams of each of the sixteen modes. Any bytes are a stream."""
    rng, code, streams = random.Random(seed), put(0x4800, 1), b""
    for number in range(128):
        # Zero bits are runs of likely pixels, which take a context up its states.
        ones = [0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.7, 0.9][number // 16]
        bits = "".join("1" if rng.random() < ones else "0" for _ in range(8 * 1024 - 4))
        source = long(0xC10000 + len(streams))
        streams += int(f"{number % 16:04b}{bits}", 2).to_bytes(1024, "big")
        code += put(0x4300, 0x08, 0x80, *source, *word(STREAM_BYTES))
        code += put(0x4801, 1) + put(0x420B, 1)
    return cartridge(0x32, 0x43, code, [(0x10000, streams)], 1 << 20)


def super_fx():
    """It plots for ever from its cache, and the console shows its RAM from work RAM."""
    program = bytes.fromhex(
        "02 a1 00"  # CACHE : IBT R1,#0
        "fc 00 01 2f 1d"  # IWT R12,#256 : MOVE R13,R15
        "b1 82 53 4e 3c 4c"  # FROM R1 : MULT R2 : ADD R3 : COLOR : LOOP : PLOT
        "d2 b2 14 95 b4 50"  # INC R2 : R4 = its low byte, signed : R0 += R4
        "0a 02 01 d3"  # BPL on : NOP : INC R3
        "05 e7 01"  # BRA to the IBT : NOP
    )
    tilemap = put(0x2115, 0x80, 0, 0x40) + repeat(0x400, b"\x8c\x18\x21")
    colours = put(0x2121, 0) + repeat(32, b"\x98\x0a\x0a\x0a\x8d\x22\x21")
    screen = put(0x2105, 1) + put(0x2107, 0x40) + put(0x212C, 1) + put(0x2100, 15)
    start = put(0x3037, 0xA0, 0, 1, 0x39) + put(0x3034, 0) + put(0x301E, 0x00, 0xC0)
    # Each frame, the console takes the RAM back and copies some of it.
    show = wait(0x4212, 0x80, False) + wait(0x4212, 0x80, True) + put(0x303A, 0x31)
    show += put(0x2116, 0, 0) + put(0x4300, 1, 0x18, *long(0x700000), *word(0x1000))
    show += put(0x420B, 1) + put(0x303A, 0x39)
    stub = start + show + b"\x82" + word(-len(show) - 3)
    # The stub is copied to $0200, as the chip will have the ROM.
    code = put(0x2100, 0x80) + tilemap + colours + screen + put(0x200, *stub) + b"\x4c\x00\x02"
    return cartridge(0x20, 0x15, code, [(0x4000, program)], 1 << 18)


def sa1():
    """It multiplies and adds through its RAMs for ever. The console shows a result each frame."""
    # CLC : XCE, and its RAMs are made writable. Then REP #$30.
    start = b"\x18\xfb" + put(0x222A, 0xFF) + put(0x2227, 0x80) + put(0x2250, 0) + b"\xc2\x30"
    body = bytes.fromhex(
        "a5 00 1a 8d 51 22"  # LDA $00 : INC : STA $2251
        "a9 4d 62 8d 53 22 bb"  # LDA #$624D : STA $2253 : TYX
        "ea 18 ad 06 23 85 00"  # NOP : CLC : LDA $2306 : STA $00
        "7f 00 00 40 9f 00 00 40"  # ADC $400000,X : STA $400000,X
    )
    loop = repeat(0x1FFE, body)
    program = start + b"\x64\x00" + loop + b"\x82" + word(-len(loop) - 3)
    show = wait(0x4212, 0x80, False) + wait(0x4212, 0x80, True) + put(0x2121, 0)
    show += b"".join(b"\xad" + word(0x3000 + at) + b"\x8d\x22\x21" for at in (0, 1))
    code = put(0x2100, 15) + put(0x2203, 0x00, 0xC0) + put(0x2200, 0)
    code += show + b"\x82" + word(-len(show) - 3)
    return cartridge(0x23, 0x35, code, [(0x4000, program)], 1 << 18, ram=3)


if __name__ == "__main__":
    roms = {"dsp": dsp(0), "cx4": cx4(0), "sdd1": sdd1(0), "super-fx": super_fx(), "sa1": sa1()}
    for name, rom in roms.items():
        Path(sys.argv[1], f"{name}.sfc").write_bytes(rom)
