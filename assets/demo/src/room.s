; Loading rooms, finding them in the world, and the camera.

CAMERA_HEIGHT   = 140           ; the player's resting distance from the top of the screen
HALF_TILE_BYTES = 64

; Loads room A over three frames. The screen must be blanked.
.proc load_room
    asl
    tax
    lda room_table,x
    tax
    ldy #here
    lda #.sizeof(Room) - 1
    mvn #0, #0

    ldx here + Room::backdrop
    blob_to_vram VRAM_BACKDROP_TILES
    lda here + Room::backdrop
    add #Backdrop::map
    tax
    blob_to_vram VRAM_BACKDROP_MAP
    ldx #here + Room::left_map
    blob_to_vram VRAM_ROOM_MAP
    ldx #here + Room::right_map
    blob_to_vram VRAM_ROOM_MAP + VRAM_MAP_PAGE
    ldx #here + Room::colours
    blob_to_cgram COLOURS_ROOM
    jsr next_frame

    ldx #0
    jsr load_tiles
    jsr next_frame
    jsr load_tiles
    jsr next_frame

    set16 WMADDL, #terrain
    set8 WMADDH, #0
    ldx #here + Room::terrain
    lda #DMA_TO_WRAM
    jsr send_blob
    set16 DMA_SOURCE + SKY_HDMA, here + Room::sky
    set8 DMA_BANK + SKY_HDMA, here + Room::sky + 2
    set16 song, here + Room::song
    jsr clear_sprites
    jmp clear_text
.endproc

; Copies the room's tiles from number X on, as many as fit in a frame, and leaves X at the next.
.proc load_tiles
    PER_FRAME = 96
    list      = scratch
    remaining = scratch + 4

    set16 list, here + Room::tiles
    set16 list + 2, here + Room::tiles + 2
    set16 remaining, #PER_FRAME
    set16 DMA_CONTROL, #DMA_TO_VRAM
tile:
    txa
    shift_left 2                ; list entries are padded to four bytes
    cmp here + Room::tiles + Blob::size
    bcs done
    tay
    lda [list],y
    sta DMA_SOURCE
    iny
    iny
    lda [list],y
    sta DMA_BANK
    txa                         ; eight tiles share two rows of 8x8 tiles
    and #$FFF8
    stx scratch + 6
    add scratch + 6
    shift_left 5
    jsr half
    add #VRAM_TILE_ROW
    jsr half
    inx
    dec remaining
    bne tile
done:
    rts

half:
    sta VMADDL
    ldy #HALF_TILE_BYTES
    sty DMA_SIZE
    pha
    set8 MDMAEN, #DMA_CHANNEL
    pla
    rts
.endproc

; Returns the world cell that holds the player's middle: its column in X and its row in Y.
.proc player_cell
    lda player_x
    add here + Room::world_x
    xba
    and #$FF
    tax
    lda player_y
    add here + Room::world_y
    sub #PLAYER_MIDDLE
    ldy #0
divide:
    cmp #CELL_HEIGHT
    bcc done
    sbc #CELL_HEIGHT
    iny
    bra divide
done:
    rts
.endproc

; Sets `room` to the one that the player has stepped into, and makes the position relative to it.
.proc cross_to_neighbour
    jsr player_cell
    stx scratch
    tya
    shift_left 4
    .assert WORLD_STRIDE = 1 << 4, error
    add scratch
    tax
    lda world_cells,x
    and #$FF
    sta room
    asl
    tax
    ldy room_table,x
    lda player_x
    add here + Room::world_x
    sub a:Room::world_x,y
    sta player_x
    lda player_y
    add here + Room::world_y
    sub a:Room::world_y,y
    sta player_y
    rts
.endproc

; Follows the player across, and returns in A the height that the camera should settle at.
.proc aim_camera
    limit = scratch

    follow_across limit
    lda here + Room::height
    sub #SCREEN_HEIGHT
    sta limit
    lda player_y
    sub #CAMERA_HEIGHT
    clamp_to limit
    rts
.endproc

.proc move_camera
    jsr aim_camera
    sub camera_y
    beq done
    bmi ease
    add #7                      ; round away from zero, so that it arrives
ease:
    shift_right_signed 3
    add camera_y
    sta camera_y
done:
    rts
.endproc
