#define LIMIT 256
#define SQUARE(x) ((x) * (x))

static const int sizes[] = {1, 2};
int (*hook)(int), counter;
enum level { LOW, HIGH = 2 };

int parse(int x);
API int parse(int x) {
    if (x > 0) {
        log("parsing it", "%4d");
        x = (x + 1) * 2;
    }
    EACH(item, list) { visit(item); }
#ifdef FAST
    if (x == 9) {
#else
    if (x == 5) {
#endif
        int local = 0;
    }
    return x;
}

typedef struct queue { unsigned size : 4; void (*push)(int); } queue_t;
struct stack { int push[ITEMS(item + 1)]; };

int old_style(a) int a; { return a; }
int elsewhere(void) NORETURN;

int gone(void) { return 1; }
