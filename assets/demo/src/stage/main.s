; The stage cartridge: Wicklight's engine around a slot that holds one level. It keeps the
; conventions of ../main.s.

.p816
.a16
.i16

STAGE = 1
BOSS_HEALTH = 0                 ; a stage has no boss

.include "hardware.inc"
.include "macros.inc"
.include "layout.inc"
.include "memory.s"
.include "assets.inc"           ; written by tools/stage.py

.zeropage
run_right:     .res 2
run_left:      .res 2
gravity:       .res 2
cut_gravity:   .res 2
jump_speed:    .res 2
spent_entry:   .res 2           ; the map entry of a block that has given its prize
broken_column: .res 2           ; where a spark last broke a block
was_rising:    .res 2

.code
.include "video.s"
.include "sound.s"
.include "text.s"
.include "sprites.s"
.include "player.s"
.include "actors.s"
.include "enemies.s"
.include "hud.s"
.include "stage/level.s"
.include "stage/creatures.s"
.include "stage/touch.s"
.include "stage/play.s"

.define CARTRIDGE_TITLE "WICKLIGHT STAGE      "
CARTRIDGE_SIZE = 8
first_screen = play_stage
.include "boot.s"
.include "apu/driver.s"
