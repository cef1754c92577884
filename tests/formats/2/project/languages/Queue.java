package org.example;

public class Queue {
    static final int LIMIT = 256, OTHER = 1;
    int[] sizes = {1, 2};

    Queue() {}

    /** Read it. */
    int parse(String s) { return parse(s.length()); }
    int parse(int x) {
        if (x > 0) {
            log("parsing it", "%4d");
            x = (x + 1) * 2;
        }
        return x;
    }

    int push(int item) { int local = item; return each((n) -> local); }

    static class Stack {
        int push(int item) { return item + 1; }
    }

    enum Level { LOW, HIGH(2) }
    record Point(int across) {}

    int gone() { return 1; }
}
