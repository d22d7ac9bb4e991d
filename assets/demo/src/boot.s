; Power-on, and the cartridge header.

.proc reset
    sei
    clc
    xce
    rep #STATUS_A8 | STATUS_XY8 | STATUS_DECIMAL
    ldx #STACK_TOP
    txs
    lda #0
    tcd
    set8 NMITIMEN, #0
    set8 HDMAEN, #0
    set8 INIDISP, #FORCED_BLANK

    ; Inline, because it wipes the stack too. Two transfers of 64 KB each.
    stz WMADDL
    set8 WMADDH, #0
    set16 DMA_CONTROL, #DMA_TO_WRAM | DMA_FIXED_SOURCE
    set16 DMA_SOURCE, #zero
    set8 DMA_BANK, #0
    stz DMA_SIZE
    set8 MDMAEN, #DMA_CHANNEL
    set8 MDMAEN, #DMA_CHANNEL

    jsr start_video
    jsr start_sound
    set8 NMITIMEN, #NMI_ENABLE
    jmp first_screen
.endproc

; The vertical blank only has to wake next_frame.
.proc interrupt
    rti
.endproc

zero: .word 0

.segment "HEADER"
    .byte CARTRIDGE_TITLE
    .byte $20                   ; LoROM, slow
    .byte $00                   ; ROM only
    .byte CARTRIDGE_SIZE        ; the logarithm of its kilobytes
    .byte $00                   ; no save RAM
    .byte $01                   ; NTSC
    .byte $00, $00              ; maker, version
    .word $FFFF, $0000          ; checksum complement and checksum, set by the build
    .word 0, 0, interrupt, interrupt, interrupt, interrupt, 0, interrupt
    .word 0, 0, interrupt, 0, interrupt, interrupt, reset, interrupt
