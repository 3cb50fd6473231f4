local total = 0
for i = 0, 299999 do
  local parts = {}
  for j = 0, 7 do parts[j + 1] = "w" .. (i + j) end
  for word in table.concat(parts, " "):gmatch("%S+") do total = total + #(word:upper() .. "s") end
end
print(total)
