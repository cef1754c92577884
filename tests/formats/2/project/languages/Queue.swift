import Foundation

let limit = 256

/// Read it.
func parse(_ start: Int, to end: Int = 9) -> Int {
    var x = start
    if x > 0 {
        log("parsing it", "at \(x)", 0xff)
        x = (x + 1) * 2
    }
    return x
}

struct Queue {
    var size: Int { 3 }

    init(name: String) { register(name) }
}

extension Queue {
    func push(item: Int) -> Int {
        let local = item
        return local
    }
}

class Stack {
    func push(item: Int) -> Int { item + 1 }
}

enum Level: Int { case low, high }

protocol Sink { func drain() }

func gone() -> Int { 1 }
