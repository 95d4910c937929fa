-- Adds one segment to the boards. Returns 0, having written nothing, if the segment does not follow the checkpoint or
-- a board is not the size that the checkpoint recorded.
-- KEYS: the checkpoint, then the boards.
-- ARGV: refill id, from, to, recorded at; a count and that many members to hide; then for each board the milliseconds
-- that it has left, a count, and that many pairs of gain and member.
local stored = redis.call('HMGET', KEYS[1], 'refill', 'position', unpack(KEYS, 2))
if stored[1] ~= ARGV[1] or stored[2] ~= ARGV[2] then return 0 end

local hidden = tonumber(ARGV[5])
local starts, at = {}, 6 + hidden
for k = 2, #KEYS do
  starts[k] = at
  if stored[k + 1] and ARGV[at] ~= '0' and redis.pcall('ZCARD', KEYS[k]) ~= tonumber(stored[k + 1]) then return 0 end
  at = at + 2 + 2 * ARGV[at + 1]
end

-- Redis refuses a script for lack of memory only at its first write, so that write must be one that it can refuse.
if ARGV[2] ~= ARGV[3] then redis.call('HSET', KEYS[1], 'position', ARGV[3], 'recordedAt', ARGV[4]) end

local call, exact = redis.call, 2 ^ 52
for k = 2, #KEYS do
  local key, first = KEYS[k], starts[k]
  local life, gains = ARGV[first], tonumber(ARGV[first + 1])
  if stored[k + 1] and life == '0' then
    call('HDEL', KEYS[1], key)
  elseif stored[k + 1] and gains + hidden > 0 then
    local sound = true
    for i = first + 2, first + 2 * gains, 2 do
      local score = call('ZINCRBY', key, ARGV[i], ARGV[i + 1]) + 0
      if score > exact or score < -exact then sound = false end
    end
    for i = 6, 5 + hidden, 1000 do call('ZREM', key, unpack(ARGV, i, math.min(i + 999, 5 + hidden))) end
    call('PEXPIRE', key, life)
    -- A score too large for a double is no longer exact, so its board is left to memory.
    if sound then call('HSET', KEYS[1], key, call('ZCARD', key)) else call('HDEL', KEYS[1], key) end
  end
end
return 1
