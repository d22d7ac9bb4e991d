-- Writes a trace of the movie that the emulator is playing, for `moments add --guide`.
-- Load the movie, pause at its first frame, start this script, and let the movie play to its end.
-- It is for FCEUX, BizHawk, Snes9x-rr and lsnes. docs/internals/formats.md has the format.

local PATH = os.getenv("MOMENTS_TRACE") or "movie.trace"
local BLOCK_BYTES = 256
-- A script that starts this late has missed nothing that guiding needs.
local MAX_LATE_FRAMES = 10
local ADLER_MODULUS = 65521
local unpack = table.unpack or unpack

local function emulator()
  if FCEU then
    return { name = "FCEUX", platform = "nes", bytes = 0x800, read = memory.readbyterange }
  elseif bizstring and emu.getsystemid() == "GBA" then
    local function read(address, length)
      if address < 0x40000 then return memory.readbyterange(address, length, "EWRAM") end
      return memory.readbyterange(address - 0x40000, length, "IWRAM")
    end
    return { name = "BizHawk", platform = "gba", bytes = 0x48000, read = read }
  elseif bizstring then
    local platform, bytes = emu.getsystemid():lower(), mainmemory.getcurrentmemorydomainsize()
    return { name = "BizHawk", platform = platform, bytes = bytes, read = mainmemory.readbyterange }
  elseif snes9x then
    local function read(address, length) return memory.readbyterange(0x7E0000 + address, length) end
    return { name = "Snes9x-rr", platform = "snes", bytes = 0x20000, read = read }
  elseif memory2 then
    local function read(address, length) return memory.readregion("WRAM", address, length) end
    return { name = "lsnes", platform = "snes", bytes = 0x20000, read = read }
  end
  error("this script does not know this emulator")
end

local console = emulator()
local is_lsnes = console.name == "lsnes"
local frames = is_lsnes and movie.framecount() or movie.length()
local done = is_lsnes and math.max(movie.currentframe() - 1, 0) or emu.framecount()
assert(frames > 0, "no movie is playing")
assert(done <= MAX_LATE_FRAMES, "the movie has begun already; play it from its start")
assert(not io.open(PATH, "rb"), PATH .. " exists already")
local file = assert(io.open(PATH, "wb"))
local sum, sum_of_sums = 1, 0

local function write(text)
  for at = 1, #text do
    sum = (sum + text:byte(at)) % ADLER_MODULUS
    sum_of_sums = (sum_of_sums + sum) % ADLER_MODULUS
  end
  assert(file:write(text))
end

local function number(value)
  if value < 128 then return string.char(value) end
  return string.char(value % 128 + 128) .. number(math.floor(value / 128))
end

-- The emulators give a string, or a table that starts at 0, at 1 or at the address.
local function block_at(address)
  local bytes = console.read(address, BLOCK_BYTES)
  if type(bytes) == "string" then return bytes end
  local first = bytes[0] and 0 or bytes[1] and 1 or address
  return string.char(unpack(bytes, first, first + BLOCK_BYTES - 1))
end

local ZEROS, blocks = string.rep("\0", BLOCK_BYTES), {}

local function write_record()
  local runs, run_end = {}, 0
  for address = 0, console.bytes - 1, BLOCK_BYTES do
    local old, new = blocks[address] or ZEROS, block_at(address)
    local start = nil
    for at = 1, old == new and 0 or BLOCK_BYTES + 1 do
      if old:byte(at) ~= new:byte(at) then
        start = start or at
      elseif start then
        runs[#runs + 1] = number(address + start - 1 - run_end) .. number(at - start) .. new:sub(start, at - 1)
        run_end, start = address + at - 1, nil
      end
    end
    blocks[address] = new
  end
  write(number(1 + #runs) .. table.concat(runs))
end

local function after_frame()
  if done >= frames then return end
  done = done + 1
  write_record()
  if done == frames then
    write(number(0))
    assert(file:write(number(sum_of_sums * 65536 + sum)))
    file:close()
    print("Wrote " .. frames .. " frames to " .. PATH)
  end
end

write("MTRC" .. number(1) .. number(#console.platform) .. console.platform)
write(number(#console.name) .. console.name .. number(console.bytes))
for _ = 0, done do write_record() end

if is_lsnes then
  on_frame_emulated = after_frame
else
  while done < frames do
    emu.frameadvance()
    after_frame()
  end
end
