-- Looks up many requests. Returns the checkpoint's position and recorded at, then for each request the size of its
-- coupon's set, negated if the user is in it. Returns nothing if the sets cannot be trusted.
-- KEYS: the checkpoint, then the sets.
-- ARGV: shop; then for each request its set's index in KEYS and its user.
local stored = redis.call('HMGET', KEYS[1], 'shop', 'position', 'recordedAt')
if stored[1] ~= ARGV[1] or not stored[2] or stored[2] == '0' then return {} end

local sizes = {}
for k = 2, #KEYS do
  sizes[k] = tonumber(redis.call('HGET', KEYS[1], KEYS[k]) or 0)
  if sizes[k] > 0 and redis.pcall('SCARD', KEYS[k]) ~= sizes[k] then
    -- With no position, the projector's next write fails and it refills.
    redis.call('HDEL', KEYS[1], 'position')
    return {}
  end
end

local found = {tonumber(stored[2]), tonumber(stored[3])}
for i = 2, #ARGV, 2 do
  local k = tonumber(ARGV[i])
  local holds = sizes[k] > 0 and redis.call('SISMEMBER', KEYS[k], ARGV[i + 1]) == 1
  found[#found + 1] = holds and -sizes[k] or sizes[k]
end
return found
