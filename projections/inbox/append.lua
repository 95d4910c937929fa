-- Appends entries to users' streams and moves the checkpoint. Returns 0, having written nothing, if the checkpoint is
-- not the one expected.
-- KEYS: the checkpoint, then a stream for each recipient of each entry.
-- ARGV: the checkpoint expected and the next; a stream's length and seconds to live; the channel for wake-ups; then for
-- each entry its id, name, payload and number of recipients. An entry with no name erases its recipients' streams.
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
if #KEYS == 1 and ARGV[1] == ARGV[2] then return 1 end

-- Redis refuses a script for lack of memory only at its first write, so that write must be one that it can refuse.
redis.call('SET', KEYS[1], ARGV[2])

local k = 1
for i = 6, #ARGV, 4 do
  for _ = 1, ARGV[i + 3] do
    k = k + 1
    -- A stream that cannot take an entry goes, since it must have no gap. The inbox answers in its place.
    if ARGV[i + 1] == '' or
        type(redis.pcall('XADD', KEYS[k], 'MAXLEN', ARGV[3], ARGV[i], 'name', ARGV[i + 1], 'payload', ARGV[i + 2])) == 'table' then
      redis.call('DEL', KEYS[k])
    else
      redis.call('EXPIRE', KEYS[k], ARGV[4])
    end
  end
end
if #KEYS > 1 then redis.pcall('PUBLISH', ARGV[5], ARGV[2]) end
return 1
