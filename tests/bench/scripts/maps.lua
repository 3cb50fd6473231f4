local words = {}
for i = 0, 49999 do words[i + 1] = "word" .. i end
local counts = {}
for i = 0, 4999999 do
  local word = words[i * 7 % 50000 + 1]
  counts[word] = (counts[word] or 0) + 1
end
local total = 0
for i = 0, 1999999 do
  local point = {x = i, y = i + 1}
  total = total + point.y - point.x
end
print(counts.word7 .. " " .. total)
