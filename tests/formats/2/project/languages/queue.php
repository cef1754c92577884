<?php
namespace App\Queues;

const LIMIT = 256;
define('DEPTH', 3);

/** Read it. */
function parse($x) {
    if ($x > 0) {
        log("parsing it", "%4d", "at $x", array(1, 2));
        $x = ($x + 1) * 2;
    }
    return $x;
}

class Queue {
    const KIND = 'fifo';
    private int $size = 0;

    public function __construct(private string $name) {}

    public function push($item) { $local = $item; return new Job(); }
}

class Stack {
    public function push($item) { return $item + 1; }
}

enum Level: int { case High = 2; }

function gone() { return 1; }
