@ Rover, a GBA program for the tests. The pad drives a square through rooms that have a pattern each.
@ A sounds a note. It uses both instruction sets, BIOS calls, an interrupt, DMA, a timer and SRAM.
@ tests/stored has its states, so do not change it.
@
@   arm-none-eabi-as -mcpu=arm7tdmi rover.s -o rover.o
@   arm-none-eabi-objcopy -O binary rover.o rover.gba

        .equ    ROM,    0x08000000
        .equ    IO,     0x04000000
        .equ    X,      0x03000010      @ a word, in pixels from the first room's left edge
        .equ    ROOM,   0x02000020      @ a byte

        .macro  put address, value, store=strh
        ldr     r0, =\address
        ldr     r1, =\value
        \store  r1, [r0]
        .endm

        .syntax unified
        .arm
        b       start
        .space  0xC0 - 4

start:  adr     r1, vblank
        ldr     r0, =0x03007FFC
        str     r1, [r0]
        adr     r0, main + 1
        bx      r0

vblank: mov     r1, #1
        strh    r1, [r0, #-8]           @ handled, for the BIOS
        add     r0, r0, #0x200
        strh    r1, [r0, #2]            @ IF
        bx      lr
        .pool

        .thumb
main:   put     IO+0x204, 0x4317      @ the usual wait states, and prefetch
        put     IO+0x004, 0x0008      @ ask for vertical blank
        put     IO+0x200, 0x0001
        put     IO+0x008, 0x1F00      @ background 0 has its map at the end
        put     IO+0x000, 0x1140      @ mode 0: that, and sprites
        put     0x05000202, 0x7FFF
        put     IO+0x084, 0x0080      @ sound on
        put     IO+0x080, 0x2277
        put     IO+0x082, 0x0B02
        put     IO+0x100, 0x0080FC00, str
        put     IO+0x0C0, IO+0x0A0, str
        adr     r0, solid               @ fill the square's four tiles
        ldr     r1, =0x06010020
        ldr     r2, =0x05000020
        swi     0x0B
        adr     r0, solid               @ and the background's second
        ldr     r1, =0x06000020
        ldr     r2, =0x05000008
        swi     0x0B
        ldr     r4, =X
        ldr     r5, =ROOM
        movs    r7, #0xFF               @ the room that is drawn

frame:  swi     0x05
        put     IO+0x0C6, 0           @ play this program as a recording, from its start
        put     IO+0x0BC, ROM+0xC0, str
        put     IO+0x0C6, 0xB640
        ldr     r0, =IO + 0x130
        ldrh    r6, [r0]
        ldr     r0, [r4]
        lsrs    r1, r6, #5              @ Right
        bcs     1f
        adds    r0, #2
1:      lsrs    r1, r6, #6              @ Left
        bcs     1f
        subs    r0, #2
        bpl     1f
        movs    r0, #0
1:      str     r0, [r4]
        movs    r1, #224
        swi     0x06                    @ the room, and the place in it
        strb    r0, [r5]
        ldr     r2, =0x0E000000
        strb    r0, [r2]
        lsls    r1, #16
        ldr     r2, =0x40000048
        orrs    r1, r2
        ldr     r2, =0x07000000
        str     r1, [r2]
        movs    r1, #1
        strh    r1, [r2, #4]
        cmp     r0, r7
        beq     1f
        movs    r7, r0
        bl      draw
1:      lsrs    r1, r6, #1              @ A
        bcs     1f
        put     IO+0x068, 0xF1A0
        put     IO+0x06C, 0xC700
1:      ldr     r0, =IO + 6             @ wait for a line, as many games do
1:      ldrh    r1, [r0]
        cmp     r1, #80
        bne     1b
        b       frame

@ Draws room r7 from a sequence of random numbers.
draw:   adds    r0, r7, #1
        ldr     r3, =0x9E3779B1
        muls    r0, r3
        ldr     r1, =0x05000000
        str     r0, [r1]
        ldr     r1, =0x0600F800
        ldr     r2, =0x06010000
1:      muls    r0, r3
        adds    r0, #1
        lsrs    r3, r0, #31
        strh    r3, [r1]
        strh    r3, [r1, #2]
        ldr     r3, =0x9E3779B1
        adds    r1, #4
        cmp     r1, r2
        bne     1b
        bx      lr

        .align  2
solid:  .word   0x11111111
        .pool
