import 'dart:io';

const limit = 256;

/// Read it.
int parse(int start, {int end = 9}) {
  var x = start;
  if (x > 0) {
    log('parsing it', 'at $x', 0xff);
    x = (x + 1) * 2;
  }
  return x;
}

class Queue {
  final String name;
  Queue(this.name);
  Queue.empty() : name = 'none';
  int get size => 3;

  int push(int item) {
    final local = item;
    return local;
  }
}

mixin Stack {
  int push(int item) => item + 1;
}

enum Level { low, high }

typedef Sink = void Function(int);

int gone() => 1;
