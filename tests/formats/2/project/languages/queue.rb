LIMIT = 256
USAGE = <<~TEXT
  push an item
TEXT

def parse(x)
  if x > 0
    log("parsing it", "%4d", "at #{x}", :wide => true)
    x = (x + 1) * 2
  end
  [1, 2].each { |n| visit(n) }
end

module App
  class Queue
    attr_reader :size

    def initialize
      @items = []
    end

    def push(item)
      local = { item: item }
      super()
    end

    def self.build; end
  end

  class Stack
    def push(item) = item + 1
    def empty? = true
  end
end

def gone
  1
end
