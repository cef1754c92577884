local LIMIT = 256
local Queue = { size = 3, ["a-b"] = true }

--- Read it.
local function parse(start)
  local x = start
  if x > 0 then
    log("parsing it", 0xff)
    x = (x + 1) * 2
  end
  return x
end

function Queue:push(item)
  local kept = item
  return kept
end

Stack.push = function(item)
  return item + 1
end

function gone() return 1 end
