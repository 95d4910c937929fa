-- Puts staged boards in place of the live ones, under a new checkpoint. Returns 0, having written nothing, if a staged
-- board is not whole.
-- KEYS: the checkpoint, then each board and its staged key.
-- ARGV: shop, refill id, metrics generation, position, recorded at; then each board's size (-1: not held) and the
-- milliseconds that it has left.
local owner = redis.pcall('HGET', KEYS[1], 'shop')
if type(owner) == 'string' and owner ~= ARGV[1] then
  return redis.error_reply('ERR these boards belong to another shop')
end
for k = 2, #KEYS, 2 do
  if redis.call('ZCARD', KEYS[k + 1]) ~= math.max(0, tonumber(ARGV[k + 4])) then return 0 end
end

redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'shop', ARGV[1], 'refill', ARGV[2], 'generation', ARGV[3], 'position', ARGV[4], 'recordedAt', ARGV[5])
for k = 2, #KEYS, 2 do
  local size = tonumber(ARGV[k + 4])
  redis.call('UNLINK', KEYS[k])
  if size > 0 then
    redis.call('RENAME', KEYS[k + 1], KEYS[k])
    redis.call('PEXPIRE', KEYS[k], ARGV[k + 5])
  end
  if size >= 0 then redis.call('HSET', KEYS[1], KEYS[k], size) end
end
return 1
