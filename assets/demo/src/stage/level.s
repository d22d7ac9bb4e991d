; The slot, the level's copy in RAM, and the part of it that video memory holds.

; The affordances, with the symbols that a level's file has for them.
.enum Cell
    AIR                         ; -
    PATH                        ; P, which a slot holds as air
    SOLID                       ; X
    BREAKABLE                   ; S
    MOVING                      ; #
    CLIMBABLE                   ; |
    HAZARD                      ; v
    SOLID_HAZARD                ; ^
    MOVING_HAZARD               ; e
    ENEMY                       ; E
    COLLECTABLE                 ; o
    POWERUP                     ; *
    COLLECTABLE_BLOCK           ; Q
    POWERUP_BLOCK               ; !
    PORTAL                      ; $
    NULL                        ; @
.endenum

; Cells lie a column after another, so a cell's offset is its column's x plus its row.
LEVEL_ROWS  = 15
LEVEL_CELLS = 256 * TILE_SIZE
LOOKAHEAD   = 2 * TILE_SIZE     ; how far past each side of the screen the level is made ready

; The slot begins with this. Then come a byte for each cell, and a map entry for each.
.struct Slot
    width   .word               ; pixels
    area    .word
    start_x .word
    start_y .word
    run     .word               ; as in player.s
    pull    .word
    jump    .word
.endstruct
SLOT_CELLS = SLOT + $100

.struct Area
    song     .word
    backdrop .addr
    sky      .tag Blob
    colours  .tag Blob
    tiles    .tag Blob
    spent    .word
.endstruct

cells   = $7E2000
entries = cells + LEVEL_CELLS

; Takes the slot's settings, and loads its area's looks. The screen must be blanked.
.proc load_slot
    set16 here + Room::width, f:SLOT + Slot::width
    set16 here + Room::height, #LEVEL_ROWS * TILE_SIZE
    set16 here + Room::name, #aim
    set16 here + Room::spawns, #zero
    set16 jump_speed, f:SLOT + Slot::jump
    set16 run_right, f:SLOT + Slot::run
    negate
    sta run_left
    set16 gravity, f:SLOT + Slot::pull
    asl
    sta cut_gravity

    lda f:SLOT + Slot::area
    asl
    tax
    ldy area_table,x
    lda a:Area::song,y
    sta here + Room::song
    lda a:Area::spent,y
    sta spent_entry
    lda a:Area::sky,y
    sta DMA_SOURCE + SKY_HDMA
    a8
    lda a:Area::sky + 2,y
    sta DMA_BANK + SKY_HDMA
    a16
    tya
    add #Area::colours
    tax
    blob_to_cgram COLOURS_ROOM
    tya
    add #Area::tiles
    tax
    blob_to_vram VRAM_ROOM_TILES
    ldx a:Area::backdrop,y
    stx here + Room::backdrop
    blob_to_vram VRAM_BACKDROP_TILES
    txa
    add #Backdrop::map
    tax
    blob_to_vram VRAM_BACKDROP_MAP
    rts

aim: .asciiz "        Go right"
.endproc

; Puts every block, item and creature back.
.proc restore_level
    set16 WMADDL, #.loword(cells)
    set8 WMADDH, #0
    ldx #whole
    lda #DMA_TO_WRAM
    jsr send_blob
    jmp spawn_room_actors

whole:
    .faraddr SLOT_CELLS
    .word 3 * LEVEL_CELLS
.endproc

; Returns the Cell at pixel (A, Y), and its offset in Y. Keeps X. Past the level's edge the nearest
; cell continues.
.proc cell_at
    column = scratch + 12
    limit  = scratch + 14

    phx
    ldx here + Room::width
    dex
    stx limit
    clamp_to limit
    and #$FFFF - (TILE_SIZE - 1)
    sta column
    tya
    clamp_to #LEVEL_ROWS * TILE_SIZE - 1
    shift_right 4
    ora column
    tax
    tay
    lda f:cells,x
    plx
    and #$FF
    rts
.endproc

; The same, but returns its terrain bits, as the engine's own routine does.
.proc terrain_at
    phx
    phy
    jsr cell_at
    tax
    lda bits,x
    and #$FF
    plx
    bpl done
    and #TERRAIN_SOLID          ; only walls go on above the top
done:
    plx
    rts

bits:
    .byte 0, 0, TERRAIN_SOLID, TERRAIN_SOLID | TERRAIN_CRACKED
    .byte 0, TERRAIN_LEDGE, TERRAIN_HURTS, TERRAIN_SOLID
    .byte 0, 0, 0, 0
    .byte TERRAIN_SOLID, TERRAIN_SOLID, 0, TERRAIN_SOLID
.endproc

; Makes the cell at offset Y a Cell A. Keeps X and Y.
.proc set_cell
    phx
    tyx
    a8
    sta f:cells,x
    a16
    plx
    rts
.endproc

; Gives the cell at offset Y the map entry A. Keeps X and Y.
.proc set_entry
    phx
    pha
    tya
    asl
    tax
    pla
    sta f:entries,x
    plx
    rts
.endproc

.proc empty_cell
    lda #Cell::AIR
    jsr set_cell
    lda #0
    jmp set_entry
.endproc

; Breaks the block at offset Y. Keeps X.
.proc break_rock
    sty broken_column
    jsr empty_cell
    play EFFECT_CRUMBLE
    rts
.endproc

; Sends the columns that are about to scroll in, and the two in which something may have changed.
.proc update_room_map
    lda camera_x
    sub #LOOKAHEAD
    jsr send_column
    lda camera_x
    add #SCREEN_WIDTH + LOOKAHEAD
    jsr send_column
    lda player_x
    jsr send_column
    lda broken_column
    jmp send_column
.endproc

; Sends the column at pixel A to video memory, whose 64 columns are used round and round. Keeps X.
.proc send_column
    and #LEVEL_CELLS - TILE_SIZE
    tay
    asl
    add #.loword(entries)
    sta DMA_SOURCE
    set8 DMA_BANK, #^entries
    tya
    shift_right 4
    and #63
    cmp #32
    bcc in_page
    eor #VRAM_MAP_PAGE | 32
in_page:
    ora #VRAM_ROOM_MAP
    sta VMADDL
    set16 DMA_CONTROL, #DMA_TO_VRAM
    set16 DMA_SIZE, #LEVEL_ROWS * 2
    set8 VMAIN, #VRAM_STEP_ROW
    set8 MDMAEN, #DMA_CHANNEL
    set8 VMAIN, #VRAM_STEP_WORD
    rts
.endproc
