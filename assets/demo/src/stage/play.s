; From the start to the right edge.

CAMERA_HEIGHT = 140
FAINT_TIME    = 45
PIT_DEPTH     = (LEVEL_ROWS + 2) * TILE_SIZE

.proc play_stage
    jsr load_slot
again:
    stz game_won
    stz faints
    set16 lamp_x, f:SLOT + Slot::start_x
    set16 lamp_y, f:SLOT + Slot::start_y
wake:
    jsr wake_at_lamp
frame:
    set16 mode, #Mode::PLAY
    jsr next_frame
    jsr step_world
    lda health
    beq fainted
    lda player_y
    bmi alive
    cmp #PIT_DEPTH
    bcs fainted
    cmp #LEVEL_ROWS * TILE_SIZE
    bcs frame
alive:
    lda player_x
    add #TILE_SIZE / 2
    cmp here + Room::width
    bcc frame
    jsr celebrate
    bra again
fainted:
    jsr faint
    bra wake
.endproc

.proc step_world
    count_down banner_time
    jsr climb
    set16 was_rising, speed_y
    jsr update_player
    lda player_x
    cmp #PLAYER_HALF_WIDTH
    bpl inside
    set16 player_x, #PLAYER_HALF_WIDTH
inside:
    jsr update_actors
    jsr touch_cells
    jsr aim_camera
    jsr put_far_actors_back
    jsr wake_edges
    jmp draw_world
.endproc

.proc draw_world
    jsr clear_sprites
    jsr draw_player
    jsr draw_actors
    jmp draw_hud
.endproc

.proc aim_camera
    limit = scratch

    follow_across limit
    lda player_y
    sub #CAMERA_HEIGHT
    clamp_to #LEVEL_ROWS * TILE_SIZE - SCREEN_HEIGHT
    sta camera_y
    rts
.endproc

.proc wake_at_lamp
    set16 mode, #Mode::DOORWAY
    jsr restore_level
    jsr clear_text
    set16 player_x, lamp_x
    set16 player_y, lamp_y
    set16 health, #MAX_HEALTH
    set16 has_wand, #1
    set16 song, here + Room::song
    set16 banner_time, #BANNER_TIME
    stz has_cloak
    stz glims
    stz mercy
    jmp show_level
.endproc

; Shows the player's surroundings, starting from a blanked screen.
.proc show_level
    stz speed_x
    stz speed_y
    jsr next_frame
    stz pressed
    jsr aim_camera
    jsr put_far_actors_back
    ldx #.loword(-LOOKAHEAD)
column:
    txa
    add camera_x
    pha
    jsr send_column
    pla
    jsr wake_column
    txa
    add #TILE_SIZE
    tax
    cmp #SCREEN_WIDTH + LOOKAHEAD + TILE_SIZE
    bne column
    jsr next_frame
    stz pressed
    jsr draw_world
    jsr fade_in
    stz pressed
    rts
.endproc

.proc faint
    show_fainting
    jmp fade_out
.endproc

.proc celebrate
    set16 mode, #Mode::CREDITS
    inc game_won
    set16 song, #SONG_SILENCE
    play EFFECT_FANFARE
    panel 5, 10, 22, 7
    print_centred 12, "You crossed it!"
    print_centred 14, "Start: play again"
wait:
    jsr next_frame
    unless_pressed PAD_START, wait
    jmp fade_out
.endproc
