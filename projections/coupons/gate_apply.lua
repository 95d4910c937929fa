-- Adds holders to their sets, drops sets, and moves the checkpoint. Returns 0, having written nothing, if that does not
-- follow the checkpoint or a set is not the size that the checkpoint recorded.
-- KEYS: the checkpoint, then the sets.
-- ARGV: refill id, from, to, recorded at; then for each set a count and that many users. A count of 0 drops the set.
local stored = redis.pcall('HMGET', KEYS[1], 'refill', 'position')
if stored[1] ~= ARGV[1] or stored[2] ~= ARGV[2] then return 0 end
for k = 2, #KEYS do
  if redis.pcall('SCARD', KEYS[k]) ~= tonumber(redis.call('HGET', KEYS[1], KEYS[k]) or 0) then return 0 end
end

-- Redis refuses a script for lack of memory only at its first write, so that write must be one that it can refuse.
if ARGV[2] ~= ARGV[3] or #KEYS > 1 then redis.call('HSET', KEYS[1], 'position', ARGV[3], 'recordedAt', ARGV[4]) end

local at = 5
for k = 2, #KEYS do
  local last = at + ARGV[at]
  if last == at then
    redis.call('UNLINK', KEYS[k])
    redis.call('HDEL', KEYS[1], KEYS[k])
  else
    for i = at + 1, last, 1000 do redis.call('SADD', KEYS[k], unpack(ARGV, i, math.min(i + 999, last))) end
    redis.call('HSET', KEYS[1], KEYS[k], redis.call('SCARD', KEYS[k]))
  end
  at = last + 1
end
return 1
