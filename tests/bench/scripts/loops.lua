---@param limit integer
---@return integer
local function primes_below(limit)
  local is_prime = {}
  for i = 1, limit do is_prime[i] = true end
  local count = 0
  for i = 2, limit - 1 do
    if is_prime[i] then
      count = count + 1
      local multiple = i * i
      while multiple < limit do is_prime[multiple] = false; multiple = multiple + i end
    end
  end
  return count
end
---@param turns integer
---@return integer
local function mix(turns)
  local total = 0
  for i = 0, turns - 1 do total = (total * 3 + i) % 1000003 end
  return total
end
print(primes_below(3000000) .. " " .. mix(30000000))
