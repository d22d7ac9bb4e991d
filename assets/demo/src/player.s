; Running, jumping, getting hurt, and how that looks.

PAD_JUMP = PAD_B | PAD_A
PAD_FIRE = PAD_Y | PAD_X

MAX_HEALTH        = 5
PLAYER_HALF_WIDTH = 5
PLAYER_HEIGHT     = 14
PLAYER_MIDDLE     = 8           ; above the feet

; In 256ths of a pixel a frame. A full jump clears three tiles, and with the cloak six.
RUN_SPEED    = $01C0
ACCELERATION = $0040
GRAVITY      = $0040
FALL_SPEED   = $0500
JUMP_SPEED   = $0580
FLAP_SPEED   = $0540
BOUNCE_SPEED = $0480
SPRING_SPEED = $0800

; The stage cartridge reads these from its slot.
.ifndef STAGE
    .define run_right   #RUN_SPEED
    .define run_left    #.loword(-RUN_SPEED)
    .define gravity     #GRAVITY
    .define cut_gravity #GRAVITY * 2
    .define jump_speed  #JUMP_SPEED
.endif

; In frames.
LEDGE_GRACE = 6                 ; a jump still works this long after walking off an edge
JUMP_BUFFER = 6                 ; and this long before landing
MERCY_TIME  = 90

.proc update_player
    count_down mercy
    jsr steer
    jsr try_jump
    jsr apply_gravity
    jsr move_across
    jsr move_vertically
    jsr touch_hazards
    unless_pressed PAD_FIRE, done
    lda has_wand
    beq done
    jmp cast_spark
done:
    rts
.endproc

.proc steer
    ldx #0
    unless_held PAD_RIGHT, not_right
    ldx run_right
    stz facing
    bra approach
not_right:
    unless_held PAD_LEFT, approach
    ldx run_left
    set16 facing, #FLIP_X
approach:
    txa
    sub speed_x
    beq done
    bmi slower
    lda #ACCELERATION
    bra change
slower:
    lda #.loword(-ACCELERATION)
change:
    add speed_x
    sta speed_x
done:
    rts
.endproc

.proc try_jump
    count_down jump_buffer
    count_down ledge_grace
    lda on_ground
    beq read_button
    sta can_flap
    set16 ledge_grace, #LEDGE_GRACE
read_button:
    unless_pressed PAD_JUMP, buffered
    set16 jump_buffer, #JUMP_BUFFER
buffered:
    lda jump_buffer
    beq done
    lda ledge_grace
    beq flap
    play EFFECT_JUMP
    lda jump_speed
    bra rise
flap:
    lda has_cloak
    and can_flap
    beq done
    stz can_flap
    play EFFECT_FLAP
    lda #FLAP_SPEED
rise:
    jsr launch_player
    inc jump_is_held
    stz jump_buffer
done:
    rts
.endproc

; Throws the player upwards at speed A. Keeps X.
.proc launch_player
    negate
    sta speed_y
    stz on_ground
    stz ledge_grace
    stz jump_is_held
    rts
.endproc

.proc apply_gravity
    ldx gravity
    lda speed_y
    bpl pull
    lda jump_is_held
    beq pull
    lda held
    and #PAD_JUMP
    bne pull
    ldx cut_gravity
pull:
    txa
    add speed_y
    bmi store
    clamp_to #FALL_SPEED
store:
    sta speed_y
    rts
.endproc

; Moves a position by a speed, carrying the part below one pixel in `fraction`.
.macro advance position, fraction, speed
    lda fraction
    add speed
    pha
    and #$FF
    sta fraction
    pla
    shift_right_signed 8
    add position
    sta position
.endmacro

; Returns the terrain bits that stop the player: flame veils too, without the ward.
.proc blocking_terrain
    lda has_ward
    bne warded
    lda #TERRAIN_SOLID | TERRAIN_VEIL
    rts
warded:
    lda #TERRAIN_SOLID
    rts
.endproc

.proc move_across
    before = scratch
    found  = scratch + 2

    set16 before, player_x
    advance player_x, fraction_x, speed_x
    cmp before
    beq done
    lda speed_x
    bmi leftwards
    lda #PLAYER_HALF_WIDTH - 1
    bra probe
leftwards:
    lda #.loword(-PLAYER_HALF_WIDTH)
probe:
    add player_x
    tax
    ldy player_y
    dey
    jsr terrain_at
    sta found
    lda player_y
    sub #PLAYER_HEIGHT
    tay
    txa
    jsr terrain_at
    tsb found
    jsr blocking_terrain
    and found
    beq done
    set16 player_x, before
    stz speed_x
done:
    rts
.endproc

; Returns the terrain bits under both of the player's sides at height A.
.proc terrain_across
    found = scratch + 2

    tax
    tay
    lda player_x
    sub #PLAYER_HALF_WIDTH
    jsr terrain_at
    sta found
    txy
    lda player_x
    add #PLAYER_HALF_WIDTH - 1
    jsr terrain_at
    ora found
    rts
.endproc

.proc move_vertically
    before = scratch
    found  = scratch + 4

    set16 before, player_y
    advance player_y, fraction_y, speed_y
    stz on_ground
    ldx speed_y
    bpl falling
    sub #PLAYER_HEIGHT
    jsr terrain_across
    sta found
    jsr blocking_terrain
    ora #TERRAIN_CEILING
    and found
    beq done
    set16 player_y, before
    stz speed_y
done:
    rts

falling:
    jsr terrain_across
    sta found
    jsr blocking_terrain
    and found
    bne land
    lda found                   ; a ledge holds only those who come from above
    and #TERRAIN_LEDGE
    beq done
    lda held
    and #PAD_DOWN
    bne done
    lda player_y
    and #$FFFF - (TILE_SIZE - 1)
    cmp before
    bcc done
land:
    lda #TILE_SIZE - 1
    trb player_y
    stz speed_y
    stz fraction_y
    inc on_ground
    lda found
    and #TERRAIN_SPRING
    beq done
    set16 can_flap, #1
    play EFFECT_SPRING
    lda #SPRING_SPEED
    jmp launch_player
.endproc

.proc touch_hazards
    lda player_y
    sub #PLAYER_MIDDLE
    tay
    lda player_x
    jsr terrain_at
    and #TERRAIN_HURTS
    beq done
    jsr hurt_player
    lda #JUMP_SPEED             ; enough to get out of the pit
    jmp launch_player
done:
    rts
.endproc

; Takes a heart, unless one was only just taken. Keeps X.
.proc hurt_player
    lda mercy
    bne done
    count_down health
    set16 mercy, #MERCY_TIME
    play EFFECT_HURT
    lda #BOUNCE_SPEED / 2
    jmp launch_player
done:
    rts
.endproc

; The body takes sprite slot 0 and the flame slot 1.
.proc draw_player
    set16 sprite_x, player_x
    set16 sprite_y, player_y
    set16 sprite_flip, facing
    jsr choose_pose
    ldy plain_poses,x
    lda has_cloak
    beq dressed
    ldy cloaked_poses,x
dressed:
    lda mercy
    and #4
    beq body
    ldy #sprite_flinch
body:
    jsr draw_sprite
    lda clock
    shift_right 2
    and #3 * 2
    tax
    ldy flames,x
    jsr draw_sprite
    lda has_wand
    beq done
    ldy #sprite_held_wand
    jmp draw_sprite
done:
    rts

; Returns an offset into the tables of poses in X.
choose_pose:
    ldx #RISING
    lda speed_y
    bmi chosen
    ldx #FALLING
    lda on_ground
    beq chosen
    ldx #0
    lda speed_x
    beq chosen
    lda player_x
    shift_right 2
    and #3 * 2
    tax
chosen:
    rts

RISING  = 4 * 2
FALLING = 5 * 2
plain_poses:
    .addr sprite_stand, sprite_stride, sprite_stand, sprite_step, sprite_rise, sprite_fall
cloaked_poses:
    .addr sprite_cloak_stand, sprite_cloak_stride, sprite_cloak_stand, sprite_cloak_step
    .addr sprite_cloak_rise, sprite_cloak_fall
flames:
    .addr sprite_flame_1, sprite_flame_2, sprite_flame_1, sprite_flame_3
.endproc
