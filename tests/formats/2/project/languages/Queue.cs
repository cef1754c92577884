namespace Example.Queues;

public class Queue
{
    const int Limit = 256;
    int[] sizes = { 1, 2 };
    public int Size { get; set; } = 3;
    public string Label => $"{Size:D4} items";

    /// <summary>Read it.</summary>
    int Parse(string s) => Parse(s.Length);
    int Parse(int x) {
        if (x > 0) {
            log("parsing it", "%4d");
            x = (x + 1) * 2;
        }
        return x;
    }

    int Push(int item) { int local = item; return Each((n) => local); }
    public static Queue operator +(Queue a, Queue b) => a;
#if FAST
    int Speed() => 9;
#else
    int Speed() => 5;
    int Slow() => 0;
#endif
    int Gone() { return 1; }
}

class Stack
{
    int Push(int item) { return item + 1; }
}

enum Level { Low, High = 2 }
record Point(int Across);
