; The frame loop, fades and transfers to video memory.

FADE_STEP   = 3
FLOW_BYTES  = 16                ; one phase of the rotating colours
FLOW_PHASES = 4

; Copies a Blob to VRAM or CGRAM. X is its address.
.macro blob_to_vram address
    set16 VMADDL, #address
    lda #DMA_TO_VRAM
    jsr send_blob
.endmacro

.macro blob_to_cgram colour
    set8 CGADD, #colour
    lda #DMA_TO_CGRAM
    jsr send_blob
.endmacro

.proc start_video
    a8
    ldx #OBSEL
clear_register:
    stz a:0,x                   ; twice, for the registers that take two bytes
    stz a:0,x
    inx
    cpx #SETINI + 1
    bne clear_register
    a16

    set8 VMAIN, #VRAM_STEP_WORD
    stz VMADDL
    ldx #all_zeros
    lda #DMA_TO_VRAM | DMA_FIXED_SOURCE
    jsr send_blob

    set8 BGMODE, #MODE_1_BG3_ON_TOP | BG1_LARGE_TILES
    set8 OBSEL, #OBJ_16_AND_32 | (VRAM_SPRITES >> 13)
    set8 BG1SC, #>VRAM_ROOM_MAP | MAP_64_WIDE
    set8 BG2SC, #>VRAM_BACKDROP_MAP
    set8 BG3SC, #>VRAM_TEXT_MAP
    set8 BG12NBA, #(VRAM_BACKDROP_TILES >> 8) | (VRAM_ROOM_TILES >> 12)
    set8 BG34NBA, #VRAM_FONT >> 12
    set8 TM, #SHOW_BG123_OBJ
    lda #$FFFF                  ; the first line on screen is line 1
    write_twice BG2VOFS
    write_twice BG3VOFS

    set16 DMA_CONTROL + SKY_HDMA, #HDMA_TO_COLOUR
    set16 DMA_CONTROL + PARALLAX_HDMA, #HDMA_TO_BG2HOFS
    set16 DMA_SOURCE + PARALLAX_HDMA, #parallax
    set8 DMA_BANK + PARALLAX_HDMA, #0

    ldx #font_tiles
    blob_to_vram VRAM_FONT
    ldx #sprite_tiles
    blob_to_vram VRAM_SPRITES
    ldx #text_colours
    blob_to_cgram COLOURS_TEXT
    ldx #sprite_colours
    blob_to_cgram COLOURS_SPRITES
    rts

all_zeros:
    .faraddr zero
    .word 0                     ; 64 KB
.endproc

; Sends the Blob at X with the DMA control word in A.
.proc send_blob
    sta DMA_CONTROL
    lda a:Blob::address,x
    sta DMA_SOURCE
    lda a:Blob::address + 2,x
    sta DMA_BANK
    lda a:Blob::size,x
    sta DMA_SIZE
    set8 MDMAEN, #DMA_CHANNEL
    rts
.endproc

; Sleeps until the vertical blank, shows what was drawn and reads the pad. Keeps X and Y.
.proc next_frame
    phx
    phy
    wai
    stz OAMADDL
    ldx #oam_blob
    lda #DMA_TO_OAM
    jsr send_blob
    jsr read_pad
    ldx #text_blob
    blob_to_vram VRAM_TEXT_MAP
    jsr update_room_map
    lda camera_x
    write_twice BG1HOFS
    lda camera_y
    dec
    write_twice BG1VOFS

    lda brightness
    beq blank
    jsr rotate_colours
    jsr scroll_backdrop
    set8 HDMAEN, #HDMA_CHANNELS
    set8 INIDISP, brightness
    bra shown
blank:
    set8 HDMAEN, #0
    set8 INIDISP, #FORCED_BLANK
shown:
    jsr update_sound
    inc clock
    ply
    plx
    rts

oam_blob:
    .faraddr oam
    .word OAM_SLOTS * 4 + OAM_SLOTS / 4
text_blob:
    .faraddr text_map
    .word TEXT_ROW * TEXT_ROWS
.endproc

; Reads the pad bit by bit, a few lines into the vertical blank. The automatic read starts on the
; line where some emulators change a movie's input, and now and then gets the frame before's.
.proc read_pad
    set8 JOYSER0, #JOYPAD_LATCH
    set8 JOYSER0, #0
    ldx #JOYPAD_BITS
next_bit:
    a8
    lda JOYSER0
    lsr
    a16
    rol held
    dex
    bne next_bit
    lda held
    eor joypad
    and held
    sta pressed
    set16 joypad, held
    rts
.endproc

; Erases rubble. The stage cartridge has its own, which also scrolls.
.ifndef STAGE
.proc update_room_map
    ldx rubble_rows
    beq done
    set8 VMAIN, #VRAM_STEP_ROW
    set16 VMADDL, rubble_address
erase:
    stz VMDATAL
    dex
    bne erase
    stz rubble_rows
    set8 VMAIN, #VRAM_STEP_WORD
done:
    rts
.endproc
.endif

; Makes fire and water flow, one step every eight frames.
.proc rotate_colours
    lda clock
    asl
    and #(FLOW_PHASES - 1) * FLOW_BYTES
    tax
    ldy #FLOW_BYTES
    a8
    lda #COLOURS_FLOWING
    sta CGADD
copy:
    lda flowing_colours,x
    sta CGDATA
    inx
    dey
    bne copy
    a16
    rts
.endproc

; Fills the parallax table: a line count and a scroll position for each band.
.proc scroll_backdrop
    ldx here + Room::backdrop
    ldy #0
band:
    lda a:Backdrop::bands + Band::height,x
    sta parallax,y
    phy
    lda #0
    ldy a:Backdrop::bands + Band::speed,x
    beq drift
add_camera:
    add camera_x
    dey
    bne add_camera
drift:
    ldy a:Backdrop::bands + Band::drift,x
    beq store
add_clock:
    add clock
    dey
    bne add_clock
store:
    ply
    shift_right 4
    sta parallax + 1,y
    txa
    add #.sizeof(Band)
    tax
    iny
    iny
    iny
    cpy #BAND_COUNT * 3
    bne band
    rts
.endproc

.proc fade_in
    lda brightness
    add #FADE_STEP
    clamp_to #FULL_BRIGHTNESS
    sta brightness
    jsr next_frame
    lda brightness
    cmp #FULL_BRIGHTNESS
    bne fade_in
    rts
.endproc

; Ends with the screen blanked, so that video memory can be written at any time.
.proc fade_out
    lda brightness
    sub #FADE_STEP
    clamp_to #FULL_BRIGHTNESS
    sta brightness
    jsr next_frame
    lda brightness
    bne fade_out
    rts
.endproc

; Waits X frames.
.proc wait_frames
    jsr next_frame
    dex
    bne wait_frames
    rts
.endproc
