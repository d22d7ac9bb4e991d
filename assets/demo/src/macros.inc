; Shorthand for what the 65816 spells in several instructions. Most of these clobber A.

.macro a8
    sep #STATUS_A8
    .a8
.endmacro

.macro a16
    rep #STATUS_A8
    .a16
.endmacro

.macro set8 target, value
    a8
    lda value
    sta target
    a16
.endmacro

.macro set16 target, value
    lda value
    sta target
.endmacro

; Sets a field of the actor in X.
.macro set_field field, value
    lda value
    sta field,x
.endmacro

; Writes A to a scroll register, which takes its two bytes in turn.
.macro write_twice register
    a8
    sta register
    xba
    sta register
    a16
.endmacro

.macro add value, index
    clc
    .ifblank index
        adc value
    .else
        adc value,index
    .endif
.endmacro

.macro sub value, index
    sec
    .ifblank index
        sbc value
    .else
        sbc value,index
    .endif
.endmacro

.macro negate
    eor #$FFFF
    inc
.endmacro

.macro absolute
    .local positive
    cmp #$8000
    bcc positive
    negate
positive:
.endmacro

.macro shift_left count
    .repeat count
        asl
    .endrepeat
.endmacro

.macro shift_right count
    .repeat count
        lsr
    .endrepeat
.endmacro

.macro shift_right_signed count
    .repeat count
        cmp #$8000
        ror
    .endrepeat
.endmacro

; Limits a signed A to 0..=limit.
.macro clamp_to limit
    .local not_negative, done
    cmp #$8000
    bcc not_negative
    lda #0
not_negative:
    cmp limit
    bcc done
    lda limit
done:
.endmacro

; Takes one from a timer that stops at zero.
.macro count_down timer
    .local done
    lda timer
    beq done
    dec timer
done:
.endmacro

; Branches unless one of the buttons went down on this frame.
.macro unless_pressed buttons, label
    lda pressed
    and #buttons
    beq label
.endmacro

.macro unless_held buttons, label
    lda held
    and #buttons
    beq label
.endmacro

; Asks for a sound effect. Keeps X and Y.
.macro play effect
    lda #effect
    jsr play_effect
.endmacro

; Moves the text cursor.
.macro locate column, row
    set16 cursor, #(row) * TEXT_ROW + (column) * 2
.endmacro

; Prints a literal string at the cursor.
.macro print string
    .local text
    .pushseg
    .rodata
text: .asciiz string
    .popseg
    ldy #text
    jsr print_string
.endmacro

.macro print_at column, row, string
    locate column, row
    print string
.endmacro

.macro print_centred row, string
    print_at (TEXT_COLUMNS - .strlen(string)) / 2, row, string
.endmacro

; Draws a framed panel; the size includes the frame.
.macro panel column, row, width, height
    locate column, row
    ldx #(width) - 2
    ldy #(height) - 2
    jsr draw_panel
.endmacro

; The game and the stage share these two as macros, because their released bytes may not move.

; Centres the camera on the player, within the room's width. `limit` is a spare word.
.macro follow_across limit
    lda here + Room::width
    sub #SCREEN_WIDTH
    sta limit
    lda player_x
    sub #SCREEN_WIDTH / 2
    clamp_to limit
    sta camera_x
.endmacro

; Snuffs the player out, and waits.
.macro show_fainting
    set16 mode, #Mode::FAINTED
    inc faints
    set16 song, #SONG_SILENCE
    play EFFECT_FAINT
    jsr clear_sprites
    set16 sprite_x, player_x
    set16 sprite_y, player_y
    ldy #sprite_snuffed
    jsr draw_sprite
    jsr draw_actors
    ldx #FAINT_TIME
    jsr wait_frames
.endmacro
