package org.example

val Limit = 256

/** Read it. */
def parse(start: Int): Int = {
  var x = start
  if (x > 0) {
    log("parsing it", s"at $x", 'c')
    x = (x + 1) * 2
  }
  x
}

class Queue(val name: String, depth: Int) {
  def push(item: Int): Int = {
    val local = item
    local
  }
}

object Queue { def build() = new Queue("q", 1) }

object Stack:
  def push(item: Int) = item + 1

case class Job(tries: Int = 3)

enum Level { case Low, High }

given Ordering[Job] = Ordering.by(_.tries)

def gone() = 1
