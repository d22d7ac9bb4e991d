; The game proper: one frame of play, and what interrupts it.

FAINT_TIME = 60

.proc reset_game
    ldx #game_state_end - game_state - 2
clear_state:
    stz game_state,x
    dex
    dex
    bpl clear_state
    ldx #progress_end - progress - 2
clear_progress:
    stz progress,x
    dex
    dex
    bpl clear_progress
    set16 lamp_room, #START_ROOM
    set16 lamp_x, #START_X
    set16 lamp_y, #START_Y
    rts
.endproc

; Plays a new game until it is won.
.proc play_game
    jsr fade_out
    set16 mode, #Mode::DOORWAY
    jsr reset_game
    jsr wake_at_lamp
frame:
    set16 mode, #Mode::PLAY
    jsr next_frame
    unless_pressed PAD_START, unpaused
    jsr show_map
    bra frame
unpaused:
    jsr step_world
    lda speech
    beq silent
    jsr run_dialogue
silent:
    lda game_won
    bne done
    lda health
    bne alive
    jsr faint
    bra frame
alive:
    jsr is_inside_room
    bcc frame
    set16 mode, #Mode::DOORWAY
    jsr change_room
    bra frame
done:
    rts
.endproc

.proc step_world
    stz talker
    count_down banner_time
    jsr update_player
    jsr update_actors
    jsr move_camera
    jmp draw_world
.endproc

.proc draw_world
    jsr clear_sprites
    jsr draw_player
    jsr draw_prompt
    jsr draw_actors
    jmp draw_hud
.endproc

; Clears the carry while the player's middle is inside the room.
.proc is_inside_room
    lda player_x
    cmp here + Room::width
    bcs done
    lda player_y
    sub #PLAYER_MIDDLE
    cmp here + Room::height
done:
    rts
.endproc

.proc change_room
    jsr fade_out
    lda player_y
    sub #PLAYER_MIDDLE
    bpl cross
    lda #BOUNCE_SPEED           ; lifts the player clear of the hole in the floor above
    jsr launch_player
cross:
    jsr cross_to_neighbour
    jmp enter_room
.endproc

; Shows `room`, starting from a blanked screen.
.proc enter_room
    lda room
    jsr load_room
    jsr next_frame
    lda room
    asl
    tax
    lda #1
    sta visited,x
    stz boss_health
    stz talker
    set16 banner_time, #BANNER_TIME
    jsr spawn_room_actors
    stz pressed
    jsr update_actors           ; removes what has been taken already
    jsr aim_camera
    sta camera_y
    jsr draw_world
    jmp fade_in
.endproc

.proc faint
    show_fainting
    jsr fade_out
    jmp wake_at_lamp
.endproc

.proc wake_at_lamp
    set16 room, lamp_room
    set16 player_x, lamp_x
    set16 player_y, lamp_y
    set16 health, #MAX_HEALTH
    set16 on_ground, #1
    stz speed_x
    stz speed_y
    stz mercy
    jmp enter_room
.endproc
