package org.example

const val LIMIT = 256

fun parse(s: String) = parse(s.length)

/** Read it. */
fun parse(start: Int): Int {
    var x = start
    if (x > 0) {
        log("parsing it", "%4d", "at $x", 'c')
        x = (x + 1) * 2
    }
    return -x.abs()
}

class Queue(val name: String, depth: Int) {
    val size: Int get() = 3

    fun push(item: Int): Int {
        val local = item
        return local
    }

    companion object { fun build() = Queue("q", 1) }
}

object Stack {
    fun push(item: Int) = item + 1
}

enum class Level { LOW, HIGH(2) }

fun gone() = 1
