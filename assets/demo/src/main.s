; Wicklight: the list of its parts.
;
; Conventions:
; - A, X and Y are 16 bits wide on entry to and exit from every routine, and variables are words.
; - The data bank and the direct page are 0. A routine may clobber any register unless it says not.
; - A screen is a plain loop that calls next_frame. No stretch between two calls takes a whole
;   frame, so the game runs the same on every console and emulator.

.p816
.a16
.i16

.include "hardware.inc"
.include "macros.inc"
.include "layout.inc"
.include "memory.s"
.include "assets.inc"           ; written by the build from art/, rooms/ and music.txt

.code
.include "video.s"
.include "sound.s"
.include "text.s"
.include "sprites.s"
.include "room.s"
.include "terrain.s"
.include "player.s"
.include "actors.s"
.include "enemies.s"
.include "boss.s"
.include "pickups.s"
.include "hud.s"
.include "dialogue.s"
.include "map.s"
.include "play.s"
.include "attract.s"
.include "title.s"
.include "name_entry.s"
.include "options.s"
.include "credits.s"

.define CARTRIDGE_TITLE "WICKLIGHT            "
CARTRIDGE_SIZE = 9
first_screen = title_screen
.include "boot.s"
.include "apu/driver.s"
