; Cells that move. Each is an actor while it is near the screen, and a cell again once it is far.

FAR_AWAY   = SCREEN_WIDTH / 2 + 6 * TILE_SIZE   ; from the middle of the screen
RIDE_DEPTH = 7                  ; more than the player falls in a frame

kind_platform: actor_kind_of update_platform, sprite_platform, sprite_platform, 8, 16
kind_wisp:     actor_kind_of update_wisp, sprite_cinder_1, sprite_cinder_2, 3, 10

.proc wake_edges
    lda camera_x
    sub #LOOKAHEAD
    jsr wake_column
    lda camera_x
    add #SCREEN_WIDTH + LOOKAHEAD
    jmp wake_column
.endproc

; Makes actors of what moves in the column at pixel A, if the level has that column. Keeps X.
.proc wake_column
    cmp here + Room::width
    bcs done
    phx
    and #$FFFF - (TILE_SIZE - 1)
    tax
cell:
    lda f:cells,x
    and #$FF
    ldy #kind_platform
    cmp #Cell::MOVING
    beq wake
    ldy #kind_wisp
    cmp #Cell::MOVING_HAZARD
    beq wake
    cmp #Cell::ENEMY
    bne next
    ldy #kind_bat
    lda f:cells + 1,x
    and #$FF
    cmp #Cell::SOLID
    bcc wake
    ldy #kind_beetle
wake:
    jsr wake_cell
next:
    inx
    txa
    and #TILE_SIZE - 1
    bne cell
    plx
done:
    rts
.endproc

; Turns the cell at offset X into an actor of kind Y, if a slot is free. Keeps X.
.proc wake_cell
    phx
    tya
    txy
    ldx #SPARK_SLOT + 2
search:
    pha
    lda actor_kind,x
    beq found
    pla
    inx
    inx
    cpx #MAX_ACTORS * 2
    bne search
    plx
    rts
found:
    pla
    sta actor_kind,x
    tya
    sta actor_detail,x
    and #$FFFF - (TILE_SIZE - 1)
    ora #TILE_SIZE / 2
    sta actor_x,x
    sta actor_home_x,x
    stz actor_age,x
    tya
    and #TILE_SIZE - 1
    inc
    shift_left 4
    sta actor_y,x
    sta actor_home_y,x
    set_field actor_facing, #FLIP_X
    lda #Cell::AIR
    jsr set_cell
    plx
    rts
.endproc

.proc put_far_actors_back
    ldx #SPARK_SLOT + 2
actor:
    lda actor_kind,x
    beq next
    cmp #kind_puff
    beq next
    lda actor_x,x
    sub camera_x
    sub #SCREEN_WIDTH / 2
    absolute
    cmp #FAR_AWAY
    bcc next
    stz actor_kind,x
    ldy actor_detail,x
    phx
    tyx
    lda f:SLOT_CELLS,x
    plx
    jsr set_cell
next:
    inx
    inx
    cpx #MAX_ACTORS * 2
    bne actor
    rts
.endproc

; Drifts up and down, and cannot be beaten.
.proc update_wisp
    lda actor_age,x
    asl
    jsr sine
    shift_right_signed 2
    add actor_home_y,x
    sta actor_y,x
    jmp burn
.endproc

; Swings a tile to each side, in step with the others, and carries a player who comes from above.
.proc update_platform
    step = scratch + 8
    top  = scratch + 10

    lda clock
    jsr sine
    shift_right_signed 2
    add actor_home_x,x
    pha
    sub actor_x,x
    sta step
    pla
    sta actor_x,x
    sub player_x
    absolute
    cmp #TILE_SIZE / 2 + PLAYER_HALF_WIDTH
    bcs done
    lda on_ground
    bne done
    lda speed_y
    bmi done
    lda actor_y,x
    sub #TILE_SIZE
    sta top
    lda player_y
    sub top
    cmp #RIDE_DEPTH
    bcs done
    set16 player_y, top
    stz speed_y
    stz fraction_y
    inc on_ground

    lda step
    add player_x
    sta player_x
    lda player_y
    dec
    phx
    jsr terrain_across
    plx
    and #TERRAIN_SOLID
    beq done
    lda player_x                ; a wall holds the player back
    sub step
    sta player_x
done:
    rts
.endproc
