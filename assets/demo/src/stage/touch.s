; What the cells do to a player who touches them.

CLIMB_SPEED = $0140
BUMP_REACH  = 7                 ; above the head

; Up climbs, and Down slides. A ladder's every cell is a ledge too, so letting go stands on it.
.proc climb
    ldy player_y
    dey
    bmi done
    lda player_x
    jsr cell_at
    cmp #Cell::CLIMBABLE
    bne done
    lda speed_y
    add #CLIMB_SPEED
    bmi done                    ; a jump passes through
    ldx #CLIMB_SPEED
    lda held
    bit #PAD_DOWN
    bne move
    ldx #.loword(-CLIMB_SPEED)
    bit #PAD_UP
    beq done
move:
    txa
    sub gravity
    sta speed_y
    stz jump_is_held
    set16 on_ground, #1
done:
    rts
.endproc

.proc touch_cells
    lda player_y
    sub #PLAYER_HEIGHT - 2
    jsr enter_cell
    lda player_y
    dec
    jsr enter_cell
    lda on_ground
    bne tread
    lda was_rising
    bmi rose
    unless_pressed PAD_JUMP, done       ; under a low ceiling, a jump ends in its first frame
rose:
    lda speed_y
    beq bump
done:
    rts
tread:
    lda player_x
    ldy player_y
    jsr cell_at
    cmp #Cell::SOLID_HAZARD
    beq hurt
    cmp #Cell::NULL
    bne done
hurt:
    jmp hurt_player
.endproc

; Strikes the block above the player's head.
.proc bump
    lda player_y
    sub #PLAYER_HEIGHT + BUMP_REACH
    tay
    lda player_x
    jsr cell_at
    cmp #Cell::BREAKABLE
    bne not_breakable
    jmp break_rock
not_breakable:
    cmp #Cell::POWERUP_BLOCK
    beq cloak
    cmp #Cell::COLLECTABLE_BLOCK
    bne done
    jsr gain_glim
    bra spend
cloak:
    set16 has_cloak, #1
    play EFFECT_FANFARE
spend:
    lda #Cell::SOLID
    jsr set_cell
    lda spent_entry
    jmp set_entry
done:
    rts
.endproc

.proc gain_glim
    lda glims
    inc
    clamp_to #999
    sta glims
    play EFFECT_GLIM
    rts
.endproc

; Takes what is in the player's column at height A. A door is where they will wake.
.proc enter_cell
    tay
    lda player_x
    jsr cell_at
    cmp #Cell::COLLECTABLE
    beq glim
    cmp #Cell::POWERUP
    beq heart
    cmp #Cell::PORTAL
    bne done
    lda on_ground
    beq done
    set16 lamp_x, player_x
    set16 lamp_y, player_y
    unless_pressed PAD_UP, done
    jmp go_through_door
heart:
    set16 health, #MAX_HEALTH
    play EFFECT_HEAL
    jmp empty_cell
glim:
    jsr gain_glim
    jmp empty_cell
done:
    rts
.endproc

; Leads from the door at offset Y to the next one to the right, or from the last to the first.
.proc go_through_door
    tya
    ora #TILE_SIZE - 1
    add #TILE_SIZE
search:
    inc
    and #LEVEL_CELLS - 1
    tax
    lda f:cells,x
    and #$FF
    cmp #Cell::PORTAL
    beq descend
    txa
    bra search
descend:
    inx
    lda f:cells,x
    and #$FF
    cmp #Cell::PORTAL
    beq descend
    jsr fade_out
    txa
    and #$FFFF - (TILE_SIZE - 1)
    ora #TILE_SIZE / 2
    sta player_x
    txa
    and #TILE_SIZE - 1
    shift_left 4
    sta player_y
    jmp show_level
.endproc
